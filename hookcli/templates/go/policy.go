package main

import (
	"slices"

	"hookpolicy"
	input "hookpolicy/hook_policy_input"
)

// Settings is `[policy.no-prod.settings]` in the user's config.
type Settings struct {
	Namespaces []string `json:"namespaces"`
}

func init() { hookpolicy.Export(Settings{Namespaces: []string{"prod"}}, describe, judge) }

func main() {}

func describe(Settings) hookpolicy.Manifest {
	return hookpolicy.Manifest{
		"name":        "no-prod",
		"version":     "0.1.0",
		"description": "Keeps kubectl out of production.",
		"on":          []any{map[string]string{"event": "PreToolUse"}},
		"programs":    []string{"kubectl"},
	}
}

func judge(event *hookpolicy.Event, settings Settings) (decision hookpolicy.Decision, err error) {
	// This sees through sudo, bash -c, pipes and quoting.
	for _, command := range event.Commands() {
		for _, option := range command.Options() {
			isNamespace := option.Name == "--namespace" || option.Name == "-n"
			if command.UsualName() != "kubectl" || !isNamespace || option.Value.IsNone() {
				continue
			}
			if namespace := option.Value.Some(); namespace.Certainty == input.CertaintyUnknown {
				decision = hookpolicy.Ask("The namespace is only known at run time.")
			} else if slices.Contains(settings.Namespaces, namespace.Text) {
				return hookpolicy.Deny("Deploy to " + namespace.Text + " through the release pipeline."), nil
			}
		}
	}
	return decision, nil
}
