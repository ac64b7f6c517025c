package action

import (
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func (r *run) hosted() *run {
	r.env["RUNNER_ENVIRONMENT"] = "github-hosted"
	return r
}

// keysOn prepares the run, and names its caches as on a day in January 2027.
func (r *run) keysOn(day int, julia string) *run {
	r.hosted().step().nameCaches(r.prepare(), julia, time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC))
	return r
}

func (w *world) landed() *run {
	before := w.tip("main")
	return w.event("push", w.edit("main"), "refs/heads/main", object{"before": before})
}

func TestWhichRunsRestoreAPushsCaches(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.commit("main", texts{"lib/Sub/Project.toml": testkit.Package("Sub", "")["Project.toml"]})
	saved := w.landed().keysOn(4, "1.12.5")
	otherTarget := w.push()
	otherTarget.env["JULIA_CPU_TARGET"] = "znver3"
	for name, test := range map[string]struct {
		run      *run
		restores bool
	}{
		"a pull request, two months on": {w.push().keysOn(65, "1.12.5"), true},
		"the next day's push":           {w.landed().keysOn(5, "1.12.5"), true},
		"a push, two months on":         {w.landed().keysOn(65, "1.12.5"), false},
		"another Julia":                 {w.push().keysOn(4, "1.12.6"), false},
		"another processor target":      {otherTarget.keysOn(4, "1.12.5"), false},
		"another package":               {w.push().with("repo", "lib/Sub").keysOn(4, "1.12.5"), false},
	} {
		for _, kind := range []string{"depot", "targets"} {
			prefix := test.run.output(kind + "-restore")
			want(t, name+" has a key", prefix != "", true)
			want(t, name+" restores the "+kind, strings.HasPrefix(saved.output(kind+"-key"), prefix), test.restores)
		}
	}
}

func TestASelfHostedRunnersDepotIsNotCached(t *testing.T) {
	t.Parallel()
	r := newWorld(t).push()
	r.env["RUNNER_ENVIRONMENT"] = "self-hosted"
	want(t, "caching", r.prepare().Caching, nil)
}

func TestDepotIsSavedAgainWhenItsContentChanges(t *testing.T) {
	t.Parallel()
	depot := t.TempDir()
	for _, step := range []struct {
		file, text string
		changes    bool
	}{
		{"packages/Dep/abcde/src/Dep.jl", "1", true},
		{"packages/Dep/fghij/src/Dep.jl", "2", true},
		{"artifacts/0123/lib/libdep.so", "", true},
		{"compiled/v1.12/Dep/a_b.ji", "code", true},
		{"compiled/v1.12/Dep/a_b.ji", "other code", true},
		{"compiled/v1.12/Dep/a_b.ji", "other code", false},
		{"logs/manifest_usage.toml", "", false},
	} {
		before := depotDigest(depot)
		testkit.WriteFiles(t, depot, texts{step.file: step.text})
		want(t, "the digest changes with "+step.file, depotDigest(depot) != before, step.changes)
	}
}
