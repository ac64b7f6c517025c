package suite

import (
	"context"
	_ "embed"
	"encoding/json"
	"regexp"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Where a feature suite is, and what builds it, unless the settings say otherwise.
const (
	FeatureFile    = "perf/suite.jl"
	FeatureFactory = "build_suite"
)

var (
	//go:embed julia/PerfChecker.jl
	standInSource string
	//go:embed julia/declaration.jl
	declarationSource string
)

var (
	declaresFeatures = regexp.MustCompile(`(?m)^[^#\n]*\b(PerfChecker|SoftwareSuite|PackageSuite)\b`)
)

// HoldsFeatures tells a feature suite from another script that has the usual name.
func HoldsFeatures(file string) bool { return fileMentions(file, declaresFeatures) }

// ReadFeatures evaluates a feature suite. Its paths are absolute. A suite that
// cannot be loaded gives a [*report.Problem], which is unavailable when it lacks the factory.
func (s *Session) ReadFeatures(ctx context.Context, file, factory string) (*perfchecker.Suite, error) {
	if err := s.Extend(ctx, "declaration.jl", declarationSource); err != nil {
		return nil, err
	}
	var reply json.RawMessage
	if err := s.Call(ctx, s.Site.TimeToLoad(), worker.Request{"feature-suite", standInSource, file, factory},
		&reply); err != nil {
		return nil, err
	}
	declared, err := perfchecker.ParseSuite(reply)
	if err != nil {
		return nil, &report.Problem{Cause: report.CauseThrew, Message: err.Error(), Location: s.Site.Env.Locate(file, 1)}
	}
	return declared, nil
}
