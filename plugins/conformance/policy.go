// The conformance policy in Go: see README.md.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"hookpolicy"
	capability "hookpolicy/hook_policy_capability"
	files "hookpolicy/hook_policy_files"
	http "hookpolicy/hook_policy_http"
	input "hookpolicy/hook_policy_input"
	model "hookpolicy/hook_policy_model"
	process "hookpolicy/hook_policy_process"
	state "hookpolicy/hook_policy_state"

	types "go.bytecodealliance.org/pkg/wit/types"
)

type (
	settings struct{ Greeting string }
	decision = hookpolicy.Decision
	object   = map[string]any
)

func init() { hookpolicy.Export(settings{Greeting: "hello"}, describe, evaluate) }

func main() {}

func describe(settings) hookpolicy.Manifest {
	folders := object{"read": []string{"{project}/docs"}, "write": []string{"{project}/out"}}
	return hookpolicy.Manifest{
		"name":   "conformance",
		"on":     []object{{"event": "PreToolUse", "matcher": "Bash|Write"}},
		"grants": object{"process": [][]string{{"sh", "-c"}}, "http": []string{"127.0.0.1"}, "files": folders, "state": true, "model": true},
	}
}

func evaluate(event *hookpolicy.Event, given settings) (decision, error) {
	var probe struct {
		Op   string
		Args []string
	}
	if err := json.Unmarshal([]byte(event.Field("/probe").Some()), &probe); err != nil {
		return decision{}, err
	}
	args := probe.Args
	objections := map[string]func(string) decision{"ask": hookpolicy.Ask, "defer": hookpolicy.Defer, "deny": hookpolicy.Deny}
	switch probe.Op {
	case "abstain":
		return decision{}, nil
	case "allow":
		return hookpolicy.Allow(), nil
	case "ask", "defer", "deny":
		objection := objections[probe.Op](args[0])
		objection.Rule, objection.Context = args[1], args[2]
		return objection, nil
	case "rewrite":
		return decision{Extra: object{"updated-input": object{"command": args[0]}}}, nil
	case "notice":
		return decision{Extra: object{"user-message": args[0]}}, nil
	case "extra":
		return decision{Extra: object{args[0]: true}}, nil
	case "greeting":
		return decision{Context: given.Greeting}, nil
	case "crash":
		panic("the author's message")
	case "uncaught":
		return decision{}, errors.New(files.Read(args[0]).Err().Message)
	}
	return decision{Context: observe(event, probe.Op, args)}, nil
}

func observe(event *hookpolicy.Event, op string, args []string) string {
	switch op {
	case "event":
		branches := row(shown(event.Branch()), shown(event.DefaultBranch()), event.Incomplete().IsSome())
		return row(event.Name(), event.Agent(), event.SessionId(), shown(event.Tool()), event.Cwd(), event.ProjectDir(), event.HomeDir(), branches)
	case "text":
		return shown(event.Text(args[0]))
	case "size":
		return strconv.Itoa(len(event.Text(args[0]).Some()))
	case "field":
		return shown(event.Field(args[0]))
	case "fact":
		return shown(event.Fact(args[0]))
	case "files":
		file := event.Files()[0]
		access := []string{"read", "write", "delete"}[file.Access()]
		texts := row(shown(file.NewText()), shown(file.Link()), shown(file.CopyOf()), word(file.Command().Some().Program()))
		return row(access, word(file.Path()), file.Recursive(), file.Exists(), file.Quiet(), texts)
	case "sql":
		return listed(event.Sql(), func(it *input.Statement) string { return it.Verb() + ":" + shown(it.Target()) })
	case "status":
		names := []string{"missing", "clean", "changed", "untracked", "ignored", "unknown"}
		return listed(event.Files(), func(it *input.File) string { return fmt.Sprint(names[it.Status()], ":", it.Saved()) })
	case "commands", "option", "flag", "operands", "parsed", "discards":
		commands := event.Commands()
		return ofCommand(commands[len(commands)-1], op, args)
	case "print":
		fmt.Println(args[0])
		return "-"
	case "now":
		return fmt.Sprint(time.Now().UnixMilli())
	}
	return reach(op, args)
}

func ofCommand(command *input.Command, op string, names []string) string {
	at := slices.IndexFunc(command.Options(), func(option input.CommandOption) bool { return slices.Contains(names, option.Name) })
	operands := listed(command.Operands(), func(it input.Operand) string { return word(it.Word) })
	switch {
	case op == "commands":
		return listed(append([]input.Word{command.Program()}, command.Args()...), word)
	case op == "flag":
		return fmt.Sprint(at >= 0)
	case op == "operands":
		return strings.Join(append(command.Subcommand(), operands), ",")
	case op == "parsed":
		options := listed(command.Options(), func(it input.CommandOption) string {
			return it.Name + "=" + it.Value.SomeOr(input.Word{Text: "-"}).Text
		})
		return row(command.UsualName(), strings.Join(command.Subcommand(), ","), options, operands, strings.Join(command.ReachedBy(), ","), command.Presumed())
	case op == "discards":
		return strings.Join(command.Discards().SomeOr(input.Loss{Files: []string{"-"}}).Files, ",")
	case at < 0:
		return "-"
	case command.Options()[at].Value.Some().Certainty == input.CertaintyUnknown:
		return "unknown"
	}
	return "is " + command.Options()[at].Value.Some().Text
}

func reach(op string, args []string) string {
	hex, nothing := func(bytes []byte) string { return fmt.Sprintf("%x", bytes) }, func(types.Unit) string { return "-" }
	number := func(text string) uint64 { parsed, _ := strconv.ParseUint(text, 10, 64); return parsed }
	scope := state.ScopeLasting
	if slices.Contains(args, "session") {
		scope = state.ScopeSession
	}
	switch op {
	case "run":
		return seen(process.MakeJob(args).Run(), func(it process.Output) string { return row(it.Status, it.Stdout, it.Stderr, it.Truncated) })
	case "http":
		request := http.MakeRequest(args[0], args[1])
		request.Header("X-Probe", args[2])
		request.Body([]byte(args[3]))
		return seen(request.Send(), func(it http.Response) string { return row(it.Status, "-", string(it.Body)) })
	case "overlap":
		requests := []*http.Request{http.MakeRequest("GET", args[0]), http.MakeRequest("GET", args[1])}
		for _, request := range requests {
			request.Start()
		}
		return listed(requests, func(it *http.Request) string { return string(it.Send().Ok().Body) })
	case "read":
		return seen(files.Read(args[0]), hex)
	case "read-part":
		return seen(files.ReadPart(args[0], number(args[1]), number(args[2])), hex)
	case "write":
		return seen(files.Write(args[0], []byte(args[1])), nothing)
	case "remove":
		return seen(files.Remove(args[0]), nothing)
	case "stat":
		return seen(files.Stat(args[0]), shown)
	case "list":
		return listed(files.ListDir(args[0]).Ok(), func(it files.Entry) string { return it.Name })
	case "get":
		return seen(state.Get(scope, args[1]), shown)
	case "swap":
		return fmt.Sprint(state.Swap(scope, args[1], types.Some(args[2]), types.Some(args[3])).Ok())
	case "count":
		return seen(state.Get(scope, args[1]), func(old types.Option[string]) string {
			next := fmt.Sprint(number(old.SomeOr("0")) + 1)
			return seen(state.Set(scope, args[1], types.Some(next)), func(types.Unit) string { return next })
		})
	case "model":
		prompt := model.MakePrompt(args[0])
		prompt.System(args[1])
		return seen(prompt.Ask(), strings.Clone)
	}
	return misbehave(op, args)
}

var kept []byte

func misbehave(op string, args []string) string {
	switch op {
	case "open":
		if text, err := os.ReadFile(args[0]); err == nil {
			return string(text)
		}
	case "sleep":
		time.Sleep(time.Hour)
	case "flood":
		for range 256 {
			fmt.Println(strings.Repeat("x", 65535))
		}
	case "huge":
		return strings.Repeat("x", 32<<20)
	case "spin":
		for {
			kept = nil
		}
	case "hog":
		kept = make([]byte, 1<<30)
	case "recurse":
		return misbehave(op, args) + "again"
	}
	return "-"
}

func seen[T any](result types.Result[T, capability.Error], show func(T) string) string {
	if result.IsErr() {
		return result.Err().Kind + ": " + result.Err().Message
	}
	return show(result.Ok())
}

func shown[T any](value types.Option[T]) string {
	if value.IsNone() {
		return "-"
	}
	return fmt.Sprint(value.Some())
}

func word(it input.Word) string {
	return fmt.Sprintf([]string{"%s", "<pattern %s>", "<unknown %s>"}[it.Certainty], it.Text)
}

func joined[T any](items []T, show func(T) string, separator string) string {
	var texts []string
	for _, item := range items {
		texts = append(texts, show(item))
	}
	return strings.Join(texts, separator)
}

func listed[T any](items []T, show func(T) string) string { return joined(items, show, ",") }

func row(cells ...any) string {
	return joined(cells, func(cell any) string { return fmt.Sprint(cell) }, "|")
}
