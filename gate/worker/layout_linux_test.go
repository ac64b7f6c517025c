package worker

import (
	"slices"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestWorkersFromSourceHaveBuildsOfTheirOwn(t *testing.T) {
	t.Parallel()
	first, _ := started(t)
	site := first.site
	testkit.WriteFiles(t, site.Env.Dir, testkit.Package("Demo", "using Dates\nstruct Cell; x::Int; end",
		`Dates = "ade2ca70-3891-5945-98fb-dc099432e06a"`))
	hashIn := func(site Site) string {
		w, err := Start(t.Context(), site, 1)
		if err != nil {
			t.Fatal(err)
		}
		defer w.Close()
		loaded, err := w.Prove(t.Context(), time.Minute)
		if err != nil || loaded.FromSource != site.FromSource || w.Extend(t.Context(), "test.jl", testVerbs) != nil {
			t.Fatalf("got %+v, %v", loaded, err)
		}
		return eval(t, w, "import Demo; Base.JLOptions().use_compiled_modules == 1 || error(); hash(Demo.Cell(1))")
	}
	shared := []string{hashIn(site), hashIn(site)}
	rebuilt, err := site.Rebuilt(t.Context())
	if err != nil || !site.CompilesOnlyItself() {
		t.Fatal(err)
	}
	site.FromSource = true
	own := map[string]bool{shared[0]: true, hashIn(site): true, hashIn(rebuilt): true}
	if shared[0] != shared[1] || len(own) != 3 {
		t.Errorf("one build gives the hashes %q, and three give %v", shared, own)
	}
}

func TestTurnsThatCollectMeetNoFreshPages(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	eval(t, w, `const Runtime = Base.root_module(Base.PkgId("PerfgateWorker"))
churn(_) = foreach(_ -> Base.donotdelete(ones(20_000)), 1:50)
Runtime.WORKLOADS["churn"] = Runtime.Case(() -> 1, churn, (_, _) -> nothing, nothing, nothing)`)
	if kept, err := w.KeepMemory(t.Context()); err != nil || !kept {
		t.Skip("NOT TESTED: this C library has no mallopt: ", err)
	}
	var faults []int
	for range 20 {
		timing, err := w.Take(t.Context(), time.Minute, "churn", Turn{Evals: 1, Samples: 1, Collect: true})
		if err != nil {
			t.Fatal(err)
		}
		faults = append(faults, timing.Faults)
	}
	// Each turn fills 2,000 pages.
	if faults[0] == 0 || slices.Sorted(slices.Values(faults))[15] > 20 {
		t.Errorf("the turns had %v page faults", faults)
	}
}
