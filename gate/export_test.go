package gate

import (
	"context"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/internal/lineup"
	"github.com/perfgate-jl/perfgate/gate/internal/prepare"
)

// Resolve is the first stage alone.
func Resolve(ctx context.Context, s *config.Settings) (*lineup.Lineup, error) {
	w, err := prepare.Open(ctx, s, 1)
	if err != nil {
		return nil, err
	}
	defer w.Close()
	return resolve(ctx, w)
}
