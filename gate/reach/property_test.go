package reach

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated package")
	packages  = flag.Int("packages", 1, "how many packages to generate")
)

// links are the ways in which a function F comes to depend on another, G. Each «a¦b» is an edit that can be made.
// Those after "suite:" are in the suite, which no change edits.
var links = []string{
	`F(x) = G(x) + «1¦2»`,
	`@inline F(x; by=«1¦2») = G(x) + by`,
	`F(x) = x + F_folded(); Base.@assume_effects :total F_folded() = «3¦4»`,
	`F(x) = G(x) + «1¦2»; precompile(F, (Int,))`,
	`F(x) = Base.invokelatest(G, x) + «1¦2»`,
	`F(x) = F_late(x); F_late(x) = x < 50 ? G(x) : Base.invokelatest(F_rare, x); F_rare(x) = «1¦2»`,
	`const F_table = Any[G]; F(x) = F_table[1](x)`,
	`const F_size = «1¦2»; F(x) = G(x) + F_size`,
	`const F_value = G(1); F(x) = x + F_value`,
	`const F_filled = Int[]; F_fill() = push!(F_filled, G(«1¦2»)); F_fill(); F(x) = F_filled[1]`,
	`const F_ref = Ref(0); F_init() = F_ref[] = G(«1¦2»); push!(INITS, F_init); F(x) = F_ref[]`,
	`struct F_S; x::«Int¦Int8»; end; F(x) = G(x) + sizeof(F_S)`,
	`struct F_S; x::Int; end; Base.length(s::F_S) = G(s.x) + «1¦2»; F(x) = sum(length, Any[F_S(x)])`,
	`struct F_S; end; Base.print(io::IO, ::F_S) = print(io, G(«1¦2»)); F(x) = Int(hash(string(F_S())) % 997)`,
	`struct F_S; end; Base.print(io::IO, ::F_S) = print(io, «1¦22»)
		F(x) = length(string(Any[x, F_S()][1 + (x > 50)]))`,
	`struct F_S; end; «¦Base.hash(::F_S, ::UInt) = UInt(1);» F(x) = G(x) + (hash(F_S(), UInt(0)) == 1)`,
	`abstract type F_A end; struct F_S <: F_A end; (::F_A)(x) = G(x) + «1¦2»; F(x) = F_S()(x)`,
	`struct F_S; x::Int; end; F_S(x, y) = F_S(G(x) + «1¦2»); F(x) = F_S(x, x).x`,
	`F_inner(x) = G(x); «F_inner(x::Int) = 0;¦» F(x) = F_inner(x)`,
	`F_inner(x) = G(x); «¦F_inner(x::Int) = 0;» F(x) = F_inner(x)`,
	`«¦F_maybe() = 1;» F(x) = G(x) + isdefined(@__MODULE__, :F_maybe)`,
	`F_pick() = «1¦2»; @generated F(x) = :(G(x) + $(F_pick()))`,
	`F_pick() = «1¦2»; macro F_m(x) :($(esc(x)) + $(F_pick())) end; F(x) = @F_m G(x)`,
	`macro F_m(x) :($(esc(x)) + «1¦2») end; F(x) = @F_m G(x)`,
	`for name in (:F,); @eval $name(x) = G(x) + «1¦2»; end`,
	`F_1(x) = G(x) + «1¦2»; F_2(x) = «1¦2»; F(x) = getfield(@__MODULE__, Symbol("F_", 1 + (x > 50)))(x)`,
	`F_1(x) = G(x) + «1¦2»; F(x) = Core.eval(@__MODULE__, Meta.parse("F_1($x)"))`,
	`F_c(x::Int)::Int = G(x) + «1¦2»; F(x) = ccall(@cfunction(F_c, Int, (Int,)), Int, (Int,), x)`,
	`F(x) = fetch(@async G(x) + «1¦2»)`,
	`module F_M; f(g, x) = g(x) + «1¦2»; end; F(x) = F_M.f(G, x)`,
	`F_make(n) = x -> G(x) + n + «1¦2»; F(x) = F_make(1)(x)`,
	`F(x) = G(x) + parse(Int, read(joinpath(@__DIR__, "..", "data.txt"), String))`,
	`F_input() = G(«1¦2»); F(x) = x suite: const F_made = Demo.F_input(); F_work(x) = Demo.F(x) + F_made`,
	`F(x) = G(x) + «1¦2» suite: const F_held = Dict(1 => Any[Demo.F]); F_work(x) = F_held[1][1](x)`,
	`F_input() = G(«1¦2»); F(x) = x; precompile(F_input, ())
		suite: const F_made = Demo.F_input(); F_work(x) = Demo.F(x) + F_made`,
}

// generate makes a package in which each kind of link is a workload, and leads to a leaf or to an earlier link.
func generate(random *rand.Rand) (files map[string]string, workloads []string) {
	source := "module Demo\nconst INITS = Any[]\n__init__() = foreach(f -> f(), INITS)\n"
	suite := "using Demo\n"
	for i, at := range random.Perm(len(links)) {
		name, callee := fmt.Sprint("f", i), fmt.Sprint("leaf", i)
		// Julia does not let the top level call a function that evaluates code, or uses what __init__ fills.
		atLoad := strings.Contains(links[at], "G(«") || strings.Contains(links[at], "G(1)")
		if i > 0 && !atLoad && random.IntN(3) == 0 {
			callee = fmt.Sprint("f", random.IntN(i))
		} else {
			source += callee + "(x) = x + «1¦2»\n"
		}
		code := strings.NewReplacer("F_", name+"_", "F(", name+"(", "G", callee, ":F,", ":"+name+",", "(F,", "("+name+",",
			"Demo.F]", "Demo."+name+"]").Replace(links[at])
		inPackage, inSuite, own := strings.Cut(code, "suite:")
		if !own {
			inSuite = fmt.Sprintf("%s_work(x) = Demo.%[1]s(x)", name)
		}
		source += strings.ReplaceAll(inPackage, ";", "\n") + "\n"
		source = strings.ReplaceAll(source, "(x\n by=", "(x; by=")
		suite += fmt.Sprintf("%s\n%s_case(_) = (prepare = () -> 3, operation = %[2]s_work, verify = (_, _) -> true)\n",
			inSuite, name)
		workloads = append(workloads, name)
	}
	files = testkit.Package("Demo", "")
	files["src/Demo.jl"], files["perf/cases.jl"], files["data.txt"] = source+"end\n", suite, "«1¦2»"
	return files, workloads
}

// variants are the files with no edit made, and then with each edit by itself.
func variants(files map[string]string) []map[string]string {
	base := map[string]string{}
	for name, text := range files {
		base[name] = side(text, 0)
	}
	all := []map[string]string{base}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		text := files[name]
		for _, at := range choice.FindAllStringIndex(text, -1) {
			edited := maps.Clone(base)
			edited[name] = side(text[:at[0]], 0) + side(text[at[0]:at[1]], 1) + side(text[at[1]:], 0)
			all = append(all, edited)
		}
	}
	return all
}

// oracle prints, for each variant, what each workload returns. It also tries an input that no scout sees.
const oracle = `
results = map(ARGS[2:end]) do root
    scope = Core.eval(Main, :(module $(gensym()) end))
    Base.include(scope, joinpath(root, "src", "Demo.jl"))
    include_string(scope, replace(read(joinpath(root, "perf", "cases.jl"), String), "using Demo" => ""))
    calls = [:($(Symbol(name, "_work"))($x)) for name in split(ARGS[1]) for x in (3, 99)]
    string("[", join([Core.eval(scope, call) for call in calls], ","), "]")
end
print("[", join(results, ","), "]")`

// traced gives the reach of each workload, from a worker that loads the precompiled package as a scout does.
func traced(t *testing.T, w *worker.Worker, env worker.Env, tree *Tree, workloads []string) map[string]*Reach {
	t.Helper()
	ctx := t.Context()
	check(t, w.Track(ctx))
	for _, id := range workloads {
		request := worker.Request{"scenario", id, filepath.Join(env.Root, "perf", "cases.jl"), id + "_case", ""}
		check(t, w.Call(ctx, 5*time.Minute, request, nil))
	}
	_, err := w.Prove(ctx, time.Minute)
	check(t, err)
	g, err := NewGraph(ctx, w, env, tree, workloads)
	check(t, err)
	for _, id := range workloads {
		_, err := w.Take(ctx, time.Minute, id, worker.Turn{Evals: 1, Samples: 1})
		check(t, err)
		check(t, g.Ran(ctx, id))
	}
	check(t, g.Finish(ctx))
	reaches := map[string]*Reach{}
	for _, id := range workloads {
		reaches[id] = g.Reach(id)
	}
	return reaches
}

// The baseline's reach alone must be enough, which asks more than a run does.
func TestAnEditThatAltersAResultTouchesTheWorkload(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+uint64(*packages); seed++ {
		files, workloads := generate(rand.New(rand.NewPCG(seed, 0)))
		dir, err := filepath.EvalSymlinks(t.TempDir())
		check(t, err)
		var roots []string
		for i, variant := range variants(files) {
			roots = append(roots, filepath.Join(dir, fmt.Sprint(i)))
			testkit.WriteFiles(t, roots[i], variant)
		}
		w, env := start(t, roots[0])
		parser := NewParser(w)
		read := func(root string) *Tree {
			tree, err := parser.Read(t.Context(), os.DirFS(root), "perf")
			check(t, err)
			return tree
		}
		base := read(roots[0])
		reaches := traced(t, w, env, base, workloads)

		printed, err := env.Julia.Script(t.Context(), worker.Script{
			Source: oracle, Flags: []string{"--compile=min", "-O0"},
			Args: append([]string{strings.Join(workloads, " ")}, roots...),
		})
		check(t, err)
		var results [][]int
		check(t, json.Unmarshal(printed, &results))

		altered, spared := 0, 0
		for i, root := range roots[1:] {
			edits := Compare(base, read(root))
			for n, id := range workloads {
				differs := !slices.Equal(results[0][2*n:2*n+2], results[i+1][2*n:2*n+2])
				switch untouched := reaches[id].Touched(edits) == ""; {
				case differs && untouched:
					t.Errorf("seed %d: %s is untouched by %v, which alters its result", seed, id, edits)
				case differs:
					altered++
				case untouched:
					spared++
				}
			}
		}
		pairs := len(workloads) * (len(roots) - 1)
		t.Logf("seed %d: of %d pairs of an edit and a workload, %d differ and %d are untouched", seed, pairs, altered, spared)
		if altered < len(roots)*9/10 || spared < pairs/3 {
			t.Errorf("seed %d: too few edits alter a result, or too few workloads are untouched", seed)
		}
	}
}
