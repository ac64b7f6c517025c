package worker

import (
	"fmt"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/files"
)

func TestRecompilingLeavesThePackagesOwnImageAndBoxesNothing(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	for name, text := range map[string]string{
		"Project.toml": fmt.Sprintf("name = \"Demo\"\nuuid = %q\n", w.site.Env.UUID),
		"src/Demo.jl": `module Demo
struct Thing end
@noinline plain() = backtrace()
@noinline Base.length(::Thing) = backtrace()
@noinline Thing(::Int) = backtrace()
@noinline (::Thing)() = backtrace()
const CALLS = Any[(plain,), (length, Thing()), (Thing, 1), (Thing(),), let n = 1; (@noinline(() -> n > 0 && backtrace()),) end]
foreach(call -> precompile(call[1], typeof.(call[2:end])), CALLS)
@noinline inner(x::Vector{Float64}) = sum(x)
@inline middle(x::Vector{Float64}) = inner(x)
outer(x::Vector{Float64}) = @allocated Base.donotdelete(middle(x))
precompile(outer, (Vector{Float64},))
end`,
	} {
		if err := files.Write(filepath.Join(w.site.Env.Dir, name), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if _, err := w.Prove(t.Context(), time.Minute); err != nil {
		t.Fatal(err)
	}
	const inImage = `import Demo
let own = Base.root_module(Base.PkgId("PerfgateWorker")).in_own_image
    count(call -> any(at -> at isa Ptr && own(at), invokelatest(call...)), Demo.CALLS)
end`
	before := eval(t, w, inImage)
	eval(t, w, "scripted(x) = Demo.inner(x); scripted([1.0])")
	if err := w.Recompile(t.Context()); err != nil {
		t.Fatal(err)
	}
	if after := eval(t, w, inImage); before != "5" || after != "0" {
		t.Errorf("of 5 calls, %s ran in the image before and %s after", before, after)
	}
	const allocated = "late(x) = @allocated Base.donotdelete(scripted(x)); [(Demo.outer([1.0]), late([1.0])) for _ in 1:2][2]"
	if bytes := eval(t, w, allocated); bytes != "(0, 0)" {
		t.Errorf("calls that allocate nothing now allocate %s", bytes)
	}
}

func TestTurnsThatCollectMeetNoFreshPages(t *testing.T) {
	t.Parallel()
	w, _ := started(t)
	eval(t, w, `const Runtime = Base.root_module(Base.PkgId("PerfgateWorker"))
churn(_) = foreach(_ -> Base.donotdelete(ones(20_000)), 1:50)
Runtime.WORKLOADS["churn"] = Runtime.Case(() -> 1, churn, (_, _) -> nothing, nothing, nothing)`)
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
