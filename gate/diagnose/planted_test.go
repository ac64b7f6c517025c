package diagnose

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/diagnose/advice"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// fault is a slowdown planted in the function `name`, which takes the input.
// In the source, «old¦new» is the change.
type fault struct {
	name, input, source string
	// guilty is the function to blame, if that is not `name`.
	guilty string
	metric report.Metric
}

const floats, integers = "rand(2000)", "rand(1:10^6, 2000)"

var faults = []fault{
	{name: "longer_loop", input: floats, source: "function longer_loop(v)\n s = 0.0\n for _ in 1:«2¦8»\n  s += chain(v)\n end\n s\nend"},
	{name: "sorts_for_max", input: floats, source: "sorts_for_max(v) = «maximum(v)¦last(sort(v))»"},
	{name: "linear_search", input: "collect(1:1000)", source: "linear_search(v) = count(x -> «insorted(x, v)¦x in v», v)"},
	{name: "untyped_global", input: floats,
		source: "«const ¦»gain = 2.0\nfunction untyped_global(v)\n s = 0.0\n for x in v\n  s += gain * x\n end\n s\nend"},
	{name: "abstract_field", input: floats, guilty: "weigh",
		source: "struct Weight\n w::«Float64¦Real»\nend\n@noinline function weigh(w, v)\n s = 0.0\n for x in v\n  s += w.w * x\n end\n s\nend\nabstract_field(v) = weigh(Weight(2.0), v)"},
	{name: "any_vector", input: floats, source: "@noinline add_up(w) = foldl(+, w)\nany_vector(v) = add_up(«Float64¦Any»[x for x in v])"},
	{name: "boxed", input: floats, source: "function boxed(v)\n s = «Ref(0.0)¦0.0»\n foreach(x -> s«[]¦» += x, v)\n s[]\nend"},
	{name: "copies", input: floats, metric: report.MetricBytes,
		source: "function copies(v)\n s = 0.0\n for i in 1:200\n  s += sum(«@view ¦»v[i:i+99])\n end\n s\nend"},
	{name: "unfused", input: floats, metric: report.MetricBytes, source: "unfused(v) = sum(«2 .* v .+ 3 .* v¦2 * v + 3 * v»)"},
	{name: "concatenates", input: "600", source: "function concatenates(n)\n text = «IOBuffer()¦\"\"»\n for _ in 1:n\n  «write(text, 0x78)¦text *= \"xxxxxxxx\"»\n end\n n\nend"},
	{name: "grows_by_copy", input: "400", metric: report.MetricBytes,
		source: "function grows_by_copy(n)\n v = Int[]\n for i in 1:n\n  «push!(v, i)¦v = vcat(v, [i])»\n end\n length(v)\nend"},
	{name: "regex_in_loop", input: "string.(1:20)", source: "regex_in_loop(words) = count(w -> occursin(«r\"1+\"¦Regex(\"1+\")», w), words)"},
	{name: "exceptions", input: "fill(\"x\", 3)", source: "function exceptions(words)\n count(words) do w\n  «isnothing(tryparse(Int, w))¦try parse(Int, w) < 0 catch; true end»\n end\nend"},
	{name: "big_integers", input: integers, source: "big_integers(v) = Int(sum(x -> «x¦big(x)» * 2, v))"},
	{name: "power", input: floats, source: "power(v) = sum(x -> «x * x¦x^2.01», v)"},
	{name: "string_keys", input: integers, source: "string_keys(v) = length(Set(«x¦string(x)» for x in v))"},
	{name: "recursion", input: "20", source: "recursion(n) = n < 2 ? n : recursion(n - 1) + «1¦recursion(n - 2)»"},
	{name: "validates", input: floats, guilty: "validate", source: "«¦validate(v) = allunique(v) || error()»\nfunction validates(v)\n «¦validate(v)»\n sum(v)\nend"},
	{name: "extracted", input: floats,
		source: "«¦@noinline part(v) = chain(v) + chain(v)»\nfunction extracted(v)\n a = «chain(v) + chain(v)¦part(v)»\n «¦a += sum(sin, v) + sum(exp, v) + sum(tan, v)»\n a\nend"},
	{name: "specific_method", input: floats, guilty: "measure",
		source: "measure(v) = sum(v)\n«¦measure(v::Vector{Float64}) = sum(cbrt, v)»\nspecific_method(v) = measure(v)"},
	{name: "keyword_default", input: floats, source: "function keyword_default(v; passes=«1¦6»)\n sum(_ -> chain(v), 1:passes)\nend"},
	{name: "constant", input: floats, source: "const TERMS = «2¦40»\nfunction constant(v)\n s = 0.0\n for x in v, k in 1:TERMS\n  s += x / k\n end\n s\nend"},
	{name: "sleeps", input: floats, source: "function sleeps(v)\n «¦sleep(0.002)»\n sum(v)\nend"},
	{name: "evaluates", input: "3",
		source: "evaluates(n) = «n + 1¦invokelatest(Core.eval(Main, :(x -> x + $n)), 1)»"},
	{name: "spawned", input: floats, source: "spawned(v) = fetch(Threads.@spawn sum(«abs¦x -> sin(tan(cbrt(x)))», v))"},
	{name: "collects", input: floats, source: "function collects(v)\n «¦GC.gc(false)»\n sum(v)\nend"},
	{name: "lost_inline", input: "rand(Float32, 20_000)",
		source: "«@inline¦@noinline» twice(x) = 2x + 1\nfunction lost_inline(v)\n s = 0f0\n" +
			" @simd for x in v\n  s += twice(x)\n end\n s\nend"},
	{name: "lost_simd", input: "rand(Float32, 20_000)",
		source: "function lost_simd(v)\n s = 0f0\n «@inbounds @simd ¦»for i in 1:length(v)\n  s += v[i]\n end\n s\nend"},
	{name: "by_rows", input: "rand(Int, 1024, 256)",
		source: "function by_rows(m)\n s = 0\n for «j in axes(m, 2), i in axes(m, 1)¦i in axes(m, 1), j in axes(m, 2)»\n" +
			"  s += m[i, j]\n end\n s\nend"},
	{name: "float_power", input: floats, source: "float_power(v) = sum(x -> x^«2¦2.5», v)"},
}

// causes holds the advice that names each fault's real cause. Any other advice is wrong.
var causes = map[string][]string{
	"longer_loop": {advice.NumberValue}, "sorts_for_max": {advice.NewCall}, "linear_search": {advice.NewCall},
	"untyped_global": {advice.LostConst}, "abstract_field": {advice.LooseField},
	"any_vector": {advice.LooseContainer}, "boxed": {advice.NewDispatch}, "copies": {advice.LostView},
	"unfused": {advice.LostFusion}, "concatenates": {advice.NewCall, advice.MoreGC},
	"grows_by_copy": {advice.NewCall, advice.NewAllocation}, "regex_in_loop": {advice.NewCall},
	"exceptions": {advice.NewCall}, "big_integers": {advice.NewCall, advice.MoreGC}, "power": {advice.NewCall},
	"string_keys": {advice.NewCall, advice.MoreGC}, "recursion": {advice.NewCall}, "validates": {advice.NewCall},
	"extracted": {advice.NewCall}, "specific_method": {advice.NewCall}, "keyword_default": {advice.NumberValue},
	"constant": {advice.NumberValue}, "sleeps": {advice.NewCall}, "evaluates": {advice.MoreCompilation},
	"spawned": {advice.NewCall}, "collects": {advice.NewCall, advice.MoreGC}, "lost_inline": {advice.LostInlining},
	"lost_simd": {advice.LostLoopMacro}, "by_rows": {advice.Reordered}, "float_power": {advice.NumberType},
}

// decoys surround every fault: `chain` is hot and only moves, `tidied` is hot
// and edited to no effect, and `slow_setup` gets slower outside the timed operation.
const decoys = `«¦# A comment and a function that push every line down.
unused(x) = x
»@noinline chain(v) = foldl((s, x) -> s * 0.5 + x, v)
@noinline tidied(«v¦numbers») = foldl((s, x) -> s * 0.25 + x, «v¦numbers»)
@noinline slow_setup(v) = sum(«abs¦sin», v)
const BALLAST = rand(1500)
function around(operation::F, input) where {F}
 Base.donotdelete(chain(BALLAST), tidied(BALLAST))
 operation(input)
end
`

// version keeps the old or the new text of every change.
func version(source string, side int) string {
	var text strings.Builder
	for {
		same, rest, changed := strings.Cut(source, "«")
		if text.WriteString(same); !changed {
			return text.String()
		}
		var both string
		both, source, _ = strings.Cut(rest, "»")
		text.WriteString(strings.Split(both, "¦")[side])
	}
}

// quotes reports whether an edit shows a difference, and only lines of a fault's source.
func quotes(edit report.Edit, source string) bool {
	for side, lines := range [][]string{edit.Removed, edit.Added} {
		for _, line := range lines {
			if !strings.Contains(version(source, side), line) {
				return false
			}
		}
	}
	return !slices.Equal(edit.Removed, edit.Added)
}

// measured stands in for the gate: the least of a few turns, which a busy machine can only lengthen.
func measured(t *testing.T, s *Side) {
	t.Helper()
	session := s.Profiler.session
	check(t, session.Declare(t.Context(), s.Task))
	s.Time = math.Inf(1)
	for range 8 {
		timing, err := session.Take(t.Context(), session.Site.Timeout, s.Task.ID, worker.Turn{Evals: 1, Samples: 2})
		check(t, err)
		s.Time, s.Bytes = min(s.Time, timing.Time), timing.Bytes
	}
}

func TestTheGuiltyFunctionComesFirst(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	source, cases := decoys, "import Planted\n"
	catalog := "schema_version = \"perfchecker-scenario-catalog/1\"\n"
	all := append(slices.Clone(faults), fault{name: "same", input: floats, source: "same(v) = chain(v)"})
	for _, f := range all {
		source += f.source + "\n"
		catalog += fmt.Sprintf("[[scenarios]]\nid = %q\nsource = \"cases.jl\"\nfactory = \"case_%[1]s\"\n", f.name)
		cases += fmt.Sprintf("case_%s(_) = let input = %s\n (prepare = () -> (Base.donotdelete(Planted.slow_setup(Planted.BALLAST)); input), "+
			"operation = x -> Planted.around(Planted.%[1]s, x), verify = (_, _) -> true)\nend\n", f.name, f.input)
	}
	more := map[string]string{"perf/scenarios.toml": catalog, "perf/cases.jl": cases}
	pool := NewPool(1)
	defer pool.Close()
	sites := [2]worker.Site{newSite(t, "Planted", version(source, 0), more),
		newSite(t, "Planted", version(source, 1), more)}
	// The first worker dies, which must cost nothing but time.
	died := false
	lines := strings.Split("module Planted\n"+version(source, 1), "\n")

	explain := func(name string, metric report.Metric) *report.Report {
		var sides [2]Side
		var profiles []report.Profile
		var culprits []report.Culprit
		if err := pool.With(t.Context(), sites[0], sites[1], func(pair [2]*Profiler) (err error) {
			if !died {
				died = true
				return pair[1].session.Extend(t.Context(), "die.jl", "exit(1)")
			}
			for i := range sides {
				sides[i] = Side{Profiler: pair[i], Task: tasksOf(t, pair[i].session)[name]}
				measured(t, &sides[i])
			}
			profiles, culprits, err = Explain(t.Context(), sides[0], sides[1], metric)
			return err
		}); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		id, before, after := sides[0].Task.ID, profiles[0].Target, profiles[1].Target
		return &report.Report{
			Profiles:     profiles,
			Explanations: []report.Explanation{{WorkloadID: id, Baseline: before, Candidate: after, Metric: metric, Culprits: culprits}},
			Comparisons:  []report.Comparison{{WorkloadID: id, Baseline: before, Candidate: after, Status: report.StatusRegressed, Gated: true}},
		}
	}

	right, advised := 0, 0
	for _, f := range faults {
		r := explain(f.name, cmp.Or(f.metric, report.MetricTime))
		culprits, guilty := r.Explanations[0].Culprits, cmp.Or(f.guilty, f.name)
		switch got := advice.ForRegressions(r); {
		case got == nil:
			t.Logf("%s: no advice", f.name)
		case len(got) == 1 && slices.Contains(causes[f.name], got[0].Rule):
			advised++
		default:
			t.Errorf("%s: wrong advice %+v", f.name, got)
		}
		if len(culprits) == 0 || culprits[0].Function != guilty {
			t.Logf("missed %s: %+v", f.name, culprits)
			continue
		}
		right++
		first := culprits[0]
		editedElsewhere := []string{"untyped_global", "abstract_field", "constant", "lost_inline"}
		if first.Touched == slices.Contains(editedElsewhere, f.name) {
			t.Errorf("%s: touched is wrong in %+v", f.name, first)
		}
		if want := map[string]string{"extracted": "sum(sin", "sleeps": "sleep", "copies": "v[i:", "untyped_global": "gain *"}[f.name]; !strings.Contains(lines[first.Line-1], want) {
			t.Errorf("%s: blamed the line %q", f.name, lines[first.Line-1])
		}
		if len(first.Edits) == 0 || !quotes(first.Edits[0], f.source) {
			t.Errorf("%s: quoted %+v", f.name, first.Edits)
		}
		for _, p := range r.Profiles {
			if slices.ContainsFunc(p.Frames, func(frame report.Frame) bool { return frame.Function == "slow_setup" }) {
				t.Errorf("%s: set-up is in the profile", f.name)
			}
		}
	}
	t.Logf("of %d faults, the guilty function came first for %d, and the advice named the cause of %d",
		len(faults), right, advised)
	if 10*right < 9*len(faults) || 10*advised < 8*len(faults) {
		t.Fail()
	}
	for _, c := range explain("same", report.MetricBytes).Explanations[0].Culprits {
		t.Errorf("with no change, blamed %+v", c)
	}
}
