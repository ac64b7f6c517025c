package gate

import (
	"context"
	"errors"

	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
)

// orWithTodaysSuite makes an attempt, and makes it again with the working tree's suites if
// the leading candidate is another revision and lacks the workloads that are asked for.
func orWithTodaysSuite(ctx context.Context, rec *record, resolve resolver, attempt func(resolver) error) error {
	err := attempt(resolve)
	_, lacks := errors.AsType[prepare.NoWorkloads](err)
	if !lacks || !rec.workspace.DiffersFromToday(ctx, rec.lineup.Lead()) {
		return err
	}
	rec.close()
	rec.workspace, rec.lineup, rec.prepared = nil, nil, nil
	return attempt(func(ctx context.Context, w *prepare.Workspace) (*lineup.Lineup, error) {
		w.UseTodaysSuite()
		return resolve(ctx, w)
	})
}
