package diagnose

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/advisor/evaluation"
	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// analyseIn does what [Job.Run] does, in a worker that is already there.
func analyseIn(t *testing.T, session *suite.Session, task *suite.Task, tools ...string) []saved.Record {
	t.Helper()
	analyzers, err := Choose(tools)
	check(t, err)
	// Only the first analyzer finds the workload cold.
	analyzers = slices.SortedStableFunc(slices.Values(analyzers), func(a, b *Analyzer) int {
		return map[bool]int{true: -1}[a.cold] - map[bool]int{true: -1}[b.cold]
	})
	var records []saved.Record
	for _, job := range Jobs(analyzers, []Subject{{Site: session.Site, Task: task}}, len(tools) == 0, 2) {
		if a := job.begin(session); job.obstacle() != nil {
			records = append(records, job.Run(t.Context(), 1))
		} else {
			records = append(records, a.conclude(t.Context(), a.perform(t.Context())))
		}
	}
	return records
}

func rulesOf(records []saved.Record) []string {
	var rules []string
	for _, r := range advice.ForRecords(records) {
		rules = append(rules, r.Rule)
	}
	return slices.Compact(slices.Sorted(slices.Values(rules)))
}

// The packages share one worker, which adopts each in turn: a fresh one for
// each analyzer of each would take minutes.
func TestCorpusGetsItsLabels(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	root := filepath.Join(testkit.Root(t), "testdata", "corpus")
	cases, err := evaluation.ReadCorpus(root)
	check(t, err)
	if len(cases) < 15 {
		t.Fatalf("the corpus has only %d packages", len(cases))
	}
	uuids, project, manifest := map[string]string{}, "[deps]\n", "manifest_format = \"2.0\"\n"
	for _, c := range cases {
		text, err := os.ReadFile(filepath.Join(root, c.Package, "Project.toml"))
		check(t, err)
		var p struct{ UUID string }
		_, err = files.DecodeTOML(c.Package, text, &p)
		check(t, err)
		uuids[c.Package] = p.UUID
		project += fmt.Sprintf("%s = %q\n", c.Package, p.UUID)
		manifest += fmt.Sprintf("[[deps.%s]]\nuuid = %q\npath = %q\n", c.Package, p.UUID, filepath.Join(root, c.Package))
	}
	site := siteAt(t, root, "Corpus")
	site.Env.Project = t.TempDir()
	testkit.WriteFiles(t, site.Env.Project, map[string]string{"Project.toml": project, "Manifest.toml": manifest})
	session := openSession(t, site)

	for _, c := range cases {
		t.Run(c.Package, func(t *testing.T) {
			env := &session.Site.Env
			env.Package, env.Dir = c.Package, filepath.Join(root, c.Package)
			check(t, session.Call(t.Context(), site.Timeout, worker.Request{"adopt", c.Package, uuids[c.Package], root, "1"}, nil))
			var records []saved.Record
			for _, task := range tasksOf(t, session) {
				records = append(records, analyseIn(t, session, task, c.Tools...)...)
			}
			fired := rulesOf(records)
			for _, rule := range c.Expect {
				if !slices.Contains(fired, rule) {
					t.Errorf("%s did not fire; these did: %v\n%+v", rule, fired, records)
				}
			}
			for _, r := range advice.ForRecords(records) {
				if !slices.Contains(c.Expect, r.Rule) && !slices.Contains(c.Allow, r.Rule) {
					t.Errorf("%s fired: %s", r.Rule, r.Detail)
				}
				if inCode := strings.HasPrefix(r.Rule, "inference.") || r.Rule == advice.DominantSite; inCode && r.Location.File != c.Package+"/src/"+c.Package+".jl" {
					t.Errorf("%s is at %v", r.Rule, r.Location)
				}
			}
		})
	}
}
