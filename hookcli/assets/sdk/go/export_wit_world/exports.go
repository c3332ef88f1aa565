// Package export_wit_world is where the generated bindings look for the component's exports.
package export_wit_world

import (
	"hookpolicy/wit_world"

	types "go.bytecodealliance.org/pkg/wit/types"
)

// These are set by hookpolicy.Export.
var (
	Describe func(settings string) types.Result[string, string]
	Evaluate func(event *wit_world.Event, settings string) types.Result[wit_world.Decision, string]
)
