// Package hookpolicy makes two functions into a policy. The event and the capabilities are the generated packages
// beside it, which follow the WIT.
package hookpolicy

import (
	"encoding/json"
	"fmt"
	"path"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"time"

	"hookpolicy/export_wit_world"
	_ "hookpolicy/wit_exports"
	"hookpolicy/wit_world"

	types "go.bytecodealliance.org/pkg/wit/types"
)

// Event is the event being judged.
type Event = wit_world.Event

// Manifest is what a policy says about itself: see `hookcli schema manifest`.
type Manifest = map[string]any

// Decision is a policy's answer. The zero value is no objection.
type Decision struct {
	Verdict               wit_world.Verdict
	Rule, Reason, Context string
	// Answers that only some events take: see `hookcli schema extra`.
	Extra map[string]any
}

// Allow skips the user's permission prompt.
func Allow() Decision { return Decision{Verdict: wit_world.VerdictAllow} }

// Ask puts the call to the user.
func Ask(reason string) Decision { return Decision{Verdict: wit_world.VerdictAsk, Reason: reason} }

// Defer pauses a headless run until somebody decides.
func Defer(reason string) Decision { return Decision{Verdict: wit_world.VerdictDefer, Reason: reason} }

// Deny blocks. The model reads the reason, so say what to do instead.
func Deny(reason string) Decision { return Decision{Verdict: wit_world.VerdictDeny, Reason: reason} }

// Export makes these the component's policy; call it from init. Both get the config's settings on top of defaults.
// An error or a panic fails closed.
func Export[S any](defaults S, describe func(S) Manifest, evaluate func(*Event, S) (Decision, error)) {
	// A collection could start while the host is handing something over, when no call back to it is allowed.
	// An instance lives for one event, under its memory limit.
	debug.SetGCPercent(-1)

	export_wit_world.Describe = func(text string) types.Result[string, string] {
		return withSettings(text, defaults, func(settings S) (string, error) {
			manifest, err := json.Marshal(describe(settings))
			return string(manifest), err
		})
	}
	export_wit_world.Evaluate = func(event *Event, text string) types.Result[wit_world.Decision, string] {
		defer event.Drop()
		// Go would take local time for UTC.
		offset, _ := strconv.Atoi(event.Fact(fmt.Sprint("utc-offset:", time.Now().Unix())).SomeOr("0"))
		time.Local = time.FixedZone("", offset)
		return withSettings(text, defaults, func(settings S) (wit_world.Decision, error) {
			decision, err := evaluate(event, settings)
			if err != nil {
				return wit_world.Decision{}, err
			}
			return decision.lowered()
		})
	}
}

func withSettings[S, T any](text string, settings S, call func(S) (T, error)) (result types.Result[T, string]) {
	defer func() {
		if cause := recover(); cause != nil {
			result = types.Err[T](fmt.Sprint(cause, "\n  at ", authorsLine()))
		}
	}()
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&settings); err != nil {
		return types.Err[T](strings.TrimPrefix(err.Error(), "json: "))
	}
	answer, err := call(settings)
	if err != nil {
		return types.Err[T](err.Error())
	}
	return types.Ok[T, string](answer)
}

func (d Decision) lowered() (wit_world.Decision, error) {
	lowered := wit_world.Decision{Verdict: d.Verdict, Rule: text(d.Rule), Reason: text(d.Reason), Context: text(d.Context)}
	if len(d.Extra) == 0 {
		return lowered, nil
	}
	extra, err := json.Marshal(d.Extra)
	lowered.Extra = text(string(extra))
	return lowered, err
}

func text(value string) types.Option[string] {
	if value == "" {
		return types.None[string]()
	}
	return types.Some(strings.ToValidUTF8(value, "\uFFFD"))
}

// authorsLine is the innermost call, during a panic, that is in the main package.
func authorsLine() string {
	for depth := 0; ; depth++ {
		counter, file, line, found := runtime.Caller(depth)
		if !found || strings.HasPrefix(runtime.FuncForPC(counter).Name(), "main.") {
			return fmt.Sprintf("%s:%d", path.Base(file), line)
		}
	}
}
