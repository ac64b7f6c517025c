package targets

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/environment"
)

type (
	// Need says what an environment must load besides the package and its
	// direct dependencies.
	Need = environment.Need
	// Pin fixes one dependency of one side.
	Pin = environment.Pin
	// Prepared is one side's environment, or why it has none.
	Prepared = environment.Prepared
)

// Side is a checkout on one Julia.
type Side struct {
	Checkout *Checkout
	Julia    worker.Julia
	Pins     []Pin
	// ShownOnly marks a side that is in no gated comparison. It may use dependencies as the user's depot compiled them.
	ShownOnly bool
}

// Prepare makes an environment for each side, with the same version of every
// dependency wherever compat allows. The first side is the leading candidate.
// A side that cannot be prepared has a Problem, and does not stop the others.
func (s *Store) Prepare(ctx context.Context, need Need, sides []Side) ([]Prepared, error) {
	inner := make([]environment.Side, len(sides))
	for i, side := range sides {
		inner[i] = environment.Side{
			Label: side.Checkout.Label, Tree: side.Checkout.tree, Julia: side.Julia, Pins: side.Pins, ShownOnly: side.ShownOnly,
		}
	}
	return environment.Preparer{Cache: s.prepared, Logs: s.options.Logs}.Prepare(ctx, need, inner)
}
