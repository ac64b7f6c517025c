package evaluation

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func corpus(t *testing.T, labels string, names ...string) ([]Case, error) {
	t.Helper()
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{LabelsFile: labels})
	return ReadCorpus(dir, names...)
}

const labels = `
[[case]]
package = "Faulty"
expect = ["dispatch", "growth"]
allow = ["bytes"]
[[case]]
package = "Noisy"
expect = []
[[case]]
package = "Broken"
expect = []
`

func TestEachModeIsScoredAgainstTheLabels(t *testing.T) {
	cases, err := corpus(t, labels)
	if err != nil {
		t.Fatal(err)
	}
	// This model always explains d1, which only the faulty package has.
	model, err := advisor.Parse([]byte(`{"protocol": "command", "command": ["echo", "{\"cards\": [{\"evidence_id\": \"d1\", \"explanation\": \"So.\"}]}"]}`))
	if err != nil {
		t.Fatal(err)
	}
	e, err := Trial{Model: model, Investigate: func(_ context.Context, c Case, chooser *advisor.Config) (Findings, error) {
		switch {
		case c.Package == "Broken" && chooser != nil:
			return Findings{}, errors.New("no Julia")
		case chooser != nil:
			return Findings{Experiments: 1, Failures: []string{"timed out"}}, nil
		case c.Package == "Noisy":
			return Findings{Experiments: 4, Advice: []report.Recommendation{{ID: "b1", Rule: "bytes"}}}, nil
		}
		return Findings{Experiments: 4, Advice: []report.Recommendation{
			{ID: "d1", Rule: "dispatch"}, {ID: "d2", Rule: "dispatch"}, {ID: "g1", Rule: "growth"}, {ID: "b1", Rule: "bytes"},
		}}, nil
	}}.Run(t.Context(), cases)
	if fmt.Sprint(err) != `case "Broken": no Julia` {
		t.Errorf("got the error %v", err)
	}
	for i := range e.Results {
		e.Results[i].Seconds = 1
	}
	const want = `mode                cases  found  omitted  unsupported  experiments  failed requests  seconds
deterministic       2      2      0        1            8            0                2.0
model_writer        2      1      1        0            0            1                2.0
model_investigator  2      0      2        0            2            2                2.0
  deterministic on Noisy, unsupported: bytes
  model_writer on Faulty, omitted: growth
  model_writer on Noisy, failed: the reply names the unknown evidence id "d1"
  model_investigator on Faulty, omitted: dispatch; growth
  model_investigator on Faulty, failed: timed out
  model_investigator on Noisy, failed: timed out

` + Caveat + "\n"
	if got := e.Summary(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestBadLabels(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "has no [[case]]",
		"[[case]]\npackage = \"P\"":  "case 1 needs package and expect",
		labels + "expected = []":     fmt.Sprintf(`labels.toml:%d: unknown key "expected"; the nearest is "expect"`, strings.Count(labels, "\n")+1),
		"[[cases]]\npackage = \"P\"": `labels.toml:1: unknown key "cases"; the nearest is "case"`,
		labels + labels:              `"Faulty" is listed twice`,
		labels:                       `unknown case "Absent"`,
	} {
		if _, err := corpus(t, text, "Absent"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want one with %q", err, want)
		}
	}
	if cases, err := corpus(t, labels, "Noisy"); err != nil || len(cases) != 1 || cases[0].Package != "Noisy" {
		t.Errorf("got %v, %v", cases, err)
	}
}

func FuzzLabels(f *testing.F) {
	for _, seed := range []string{labels, "\ufeff" + strings.ReplaceAll(labels, "\n", "\r\n"), "case = [{a.b = 1}]", "[case.x]", "x.y = 1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		cases, err := corpus(t, text)
		if err == nil && (len(cases) == 0 || cases[0].Package == "" || cases[0].Expect == nil) || err != nil && !strings.Contains(err.Error(), LabelsFile) {
			t.Fatalf("got %+v, %v", cases, err)
		}
	})
}
