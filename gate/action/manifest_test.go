package action

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"go.yaml.in/yaml/v4"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

type manifest struct {
	Inputs  map[string]struct{ Description, Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct {
		Steps []struct {
			ID, Run, Uses string
			Env           texts
		}
	}
}

func readSource(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join(testkit.Root(t), name))
	check(t, err)
	return string(data)
}

func readManifest(t *testing.T) (m manifest) {
	check(t, yaml.Unmarshal([]byte(readSource(t, "action.yml")), &m))
	return m
}

// receivers lists the steps to which an input is handed under the name that the program reads.
func (m manifest) receivers(input string) string {
	var ids []string
	for _, step := range m.Runs.Steps {
		if step.Env["INPUT_"+strings.ToUpper(input)] == "${{ inputs."+input+" }}" {
			ids = append(ids, step.ID)
		}
	}
	return strings.Join(ids, " ")
}

// act hands every input to every step, so no run under it can show this.
func TestInputsMirrorTheFlagsAndReachTheirStep(t *testing.T) {
	m := readManifest(t)
	receivers := texts{"token": "prepare publish", "advisor-key": "publish", "binary": "", "julia-version": "prepare"}
	_ = new(job).readInputs(func(name string) string {
		receivers[name] = "prepare"
		return "true"
	})
	for name, steps := range receivers {
		_, declared := m.Inputs[name]
		want(t, "input "+name+" is declared", declared, true)
		want(t, "the steps that get "+name, m.receivers(name), steps)
	}
	for name := range m.Inputs {
		_, read := receivers[name]
		want(t, "input "+name+" is read", read, true)
	}
	for _, setting := range config.Inputs() {
		description := setting.Help
		if setting.Default != "" && setting.Default != "." {
			description += " Default: " + setting.Default + "."
		}
		want(t, "the description of "+setting.Name, m.Inputs[setting.Name].Description, description)
		want(t, "the default of "+setting.Name+", which would outrank perfgate.toml", m.Inputs[setting.Name].Default, "")
	}
}

func TestShellTextHasNoExpressionsAndSignalsReachTheBinary(t *testing.T) {
	for _, step := range readManifest(t).Runs.Steps {
		if strings.Contains(step.Run, "${{") || strings.Contains(step.Run, "$PERFGATE") && !strings.HasPrefix(step.Run, "exec ") {
			t.Errorf("step %s runs %q", step.ID, step.Run)
		}
	}
}

// A repository may forbid any other, also in a step that is skipped.
func TestNestedActionsArePinnedByCommit(t *testing.T) {
	for _, step := range readManifest(t).Runs.Steps {
		if step.Uses != "" && !regexp.MustCompile(`@[0-9a-f]{40}$`).MatchString(step.Uses) {
			t.Errorf("%s is not pinned by commit", step.Uses)
		}
	}
}

func TestEveryOutputThatTheManifestUsesIsSet(t *testing.T) {
	t.Parallel()
	r := newWorld(t).push().with("julia-version", "1.10").hosted()
	r.measured(ratios{"parse": 1})
	j, err := r.step().loadJob()
	check(t, err)
	r.step().nameCaches(j, "1.10.4", time.Now())
	used := regexp.MustCompile(`steps\.(?:prepare|caches|measure|publish)\.outputs\.([\w-]+)`).
		FindAllStringSubmatch(readSource(t, "action.yml"), -1)
	want(t, "outputs are used", len(used) > 0, true)
	for _, output := range used {
		want(t, output[0]+" is set", r.output(output[1]) != "", true)
	}
}

func TestManualNamesTheActionsOwnInputsAndOutputs(t *testing.T) {
	m, manual := readManifest(t), readSource(t, "docs/action.md")
	for _, setting := range config.Inputs() {
		delete(m.Inputs, setting.Name)
	}
	for _, name := range slices.AppendSeq(slices.Collect(maps.Keys(m.Inputs)), maps.Keys(m.Outputs)) {
		want(t, name+" is in docs/action.md", strings.Contains(manual, "`"+name+"`"), true)
	}
}
