package perfchecker_test

import (
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	versions "github.com/perfgate-jl/perfgate/gate/version"
)

const (
	definitions = `[{"id":"t","metric":"julia.wall.time","unit":"s"},{"id":"b","metric":"julia.alloc.bytes","unit":"By"},{"id":"r","metric":"a.b","unit":"1/s"}]`
	timed       = `{"case_id":"s/p/f","target_id":"1.0.0","measurement_definition":"t","metric":"julia.wall.time","unit":"s","value":2}`
)

func FuzzResult(f *testing.F) {
	f.Add(`{"schema_version":"perfchecker-provider-result/1","measurement_definitions":` + definitions + `,"observations":[` + timed + `]}`)
	f.Fuzz(func(t *testing.T, text string) {
		result, err := perfchecker.ParseResult([]byte(text), "db")
		if err == nil && len(result.Values) == 0 {
			t.Error("it has no values and no error")
		}
		for metric, value := range result.Values {
			if _, described := result.Metrics[metric]; !described || math.IsInf(value, 0) || math.IsNaN(value) {
				t.Errorf("%s is %v", metric, value)
			}
		}
	})
}

func FuzzSuite(f *testing.F) {
	f.Add(`{"packages":[{"versions":["1.0.0","0.2.0-"],"features":[{"id":"f","options":{"samples":3},"variants":[{"window":{"until":"2.0.0"}}]}]}]}`, "1.2.0-DEV+")
	f.Fuzz(func(t *testing.T, text, version string) {
		s, err := perfchecker.ParseSuite([]byte(text))
		if err != nil {
			return
		}
		for _, p := range s.Packages {
			for _, feature := range p.Features {
				if v, _ := feature.Variant(version); v != nil && (!v.Window.Holds(version) || v.Key == "" && feature.ID != "") {
					t.Errorf("%s has the variant %+v", version, v)
				}
			}
			releases := p.Releases(perfchecker.ProfileCI, []string{version})
			for i := 1; i < len(releases); i++ {
				if versions.Compare(releases[i-1], releases[i]) > 0 {
					t.Errorf("%q is out of order", releases)
				}
			}
		}
	})
}

func openBundle(t *testing.T, plan, observations, diagnostics string) (*report.Report, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"manifest.json":                `{"schema_version":"perfchecker-run-bundle/1","suite":"s","state":"complete","plan":` + plan + `}`,
		"measurement-definitions.json": definitions, "observations.jsonl": observations, "diagnostics.jsonl": diagnostics, "artifacts.json": "[]",
	})
	return perfchecker.OpenBundle(dir)
}

func TestABundleOfTooManyCellsIsRefused(t *testing.T) {
	var lines strings.Builder
	for i := range 500 {
		lines.WriteString(strings.NewReplacer("s/p/f", fmt.Sprint(i), "1.0.0", fmt.Sprint(i)).Replace(timed))
	}
	_, err := openBundle(t, "{}", lines.String(), "")
	wantError(t, err, "its workloads times its targets are over the limit")
}

func FuzzBundle(f *testing.F) {
	f.Add(`{"runs":[{"package_id":"p","feature":"f","version":"1.0.0","target_kind":"release"}],
		"comparisons":[{"id":"c","feature":"f","baselines":["1.0.0"],"candidates":["dev@2"]}]}`,
		timed+"\r\n"+strings.Replace(timed, "1.0.0", "dev@2", 1)+
			`{"measurement_definition":"b","metric":"julia.alloc.bytes","unit":"By","value":8,"attributes":{"stack":["f (a.jl:1)"]}}`,
		`{"case_id":"s/p/g","target_id":"dev@2","severity":"error"}`)
	f.Fuzz(func(t *testing.T, plan, observations, diagnostics string) {
		r, err := openBundle(t, plan, observations, diagnostics)
		if err != nil {
			return
		}
		policy.Judge(r)
		if err := r.Encode(io.Discard); err != nil || r.Verdict == report.VerdictPass || r.Verdict == report.VerdictRegressed {
			t.Errorf("one process a side gave %s, %v", r.Verdict, err)
		}
	})
}
