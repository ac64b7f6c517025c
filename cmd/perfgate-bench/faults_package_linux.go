package main

// The packages whose runs are disturbed. In each, an edit that is not committed makes the only workload ten times worse.

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
)

const (
	// timed has a scenario, and so every stage of a run.
	timed = "timed"
	// provided has a provider, whose run takes a quarter of the time.
	provided = "provided"
)

// Each workload renames the file ORDER to OBEYED if it appears, and runs it. That is how one is made to misbehave.
var suites = map[string]map[string]string{
	timed: {
		"perf/scenarios.toml": "schema_version = \"perfchecker-scenario-catalog/1\"\n[[scenarios]]\nid = \"spin\"\nsource = \"cases.jl\"\nfactory = \"spin\"\n",
		"perf/cases.jl": `import Specimen
function prepare()
    if ccall(:rename, Cint, (Cstring, Cstring), ORDER, OBEYED) == 0
        invokelatest(Base.inferencebarrier(Base.include), Main, OBEYED)
    end
end
spin(_) = (prepare = prepare, operation = _ -> Specimen.spin(), verify = (_, _) -> true)
`,
	},
	provided: {
		"perfgate.toml": "limit = [\"spin.steps=5%\"]\n[[provider]]\nname = \"spin\"\ncommand = [\"sh\", \"perf/provider.sh\"]\n",
		"perf/provider.sh": `set -e
if mv ORDER OBEYED 2>/dev/null; then julia --startup-file=no OBEYED; fi
steps=$(sed -n 's/^const STEPS = //p' src/Specimen.jl)
cat > "$PERFCHECKER_OUTPUT" <<END
{"schema_version": "perfchecker-provider-result/1",
 "measurement_definitions": [{"id": "steps/v1", "metric": "spin.steps", "unit": "1", "preference": "lower"}],
 "observations": [{"metric": "spin.steps", "unit": "1", "value": $steps, "measurement_definition": "steps/v1"}]}
END
`,
	},
}

func plantSlowdown(s *site, form string) error {
	const source = "module Specimen\nconst STEPS = %d\nspin() = foldl((s, _) -> (s ⊻ (s >> 7)) * 0x5851f42d4c957f2d, 1:STEPS; init=time_ns())\nend\n"
	repo := s.path(form)
	if files.Exists(repo) {
		return nil
	}
	tree := map[string]string{
		"Project.toml":    "name = \"Specimen\"\nuuid = \"5f0c7b0e-2d1c-4a57-9a43-6a1f0de7c311\"\nversion = \"0.1.0\"\n",
		"src/Specimen.jl": fmt.Sprintf(source, 10_000),
	}
	paths := strings.NewReplacer("ORDER", `"`+s.path("order.jl")+`"`, "OBEYED", `"`+s.path("obeyed.jl")+`"`)
	for name, text := range suites[form] {
		tree[name] = paths.Replace(text)
	}
	for name, text := range tree {
		if err := files.Write(filepath.Join(repo, name), []byte(text)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", "base"}, {"tag", "base"}} {
		if _, err := git(repo, args...); err != nil {
			return err
		}
	}
	return files.Write(filepath.Join(repo, "src", "Specimen.jl"), fmt.Appendf(nil, source, 100_000))
}
