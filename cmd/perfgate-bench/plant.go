package main

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// repeats is how often a workload does its unit of work, so that another count changes its time by a known ratio.
const repeats = 50

// slowdowns are the counts of eight workloads in every 24: four at +10%, two at +4%, +30% and -20%.
var slowdowns = []int{55, 55, 55, 55, 52, 52, 65, 40}

// specimen describes a generated package.
type specimen struct {
	Form      string  `enum:"scenarios,benchmarktools,testitems" default:"scenarios" help:"How the workloads are declared."`
	Workloads int     `default:"24" help:"The number of workloads."`
	LoadTime  float64 `help:"Seconds of work that loading the package takes."`
	ColdTime  float64 `default:"1.5" help:"Seconds of work that the first test item in a process does for all."`
	Compiled  bool    `help:"The package precompiles its workloads itself."`
	Seed      uint64  `default:"1" help:"The seed for sizes and for which workloads change."`
}

type workload struct {
	kernel
	size, changed int
}

func (s specimen) workloads() []workload {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	all := make([]workload, s.Workloads)
	for i := range all {
		k := kernels[i%len(kernels)]
		size := float64(k.sizes[i/len(kernels)%2]) * (0.8 + 0.4*random.Float64())
		k.name = fmt.Sprintf("%s_%d", k.name, i)
		all[i] = workload{kernel: k, size: int(math.Round(size)), changed: repeats}
	}
	if s.Form == "testitems" {
		all[random.IntN(len(all))].changed = 3 * repeats
		return all
	}
	for n, i := range random.Perm(len(all))[:max(len(all)/3, 1)] {
		all[i].changed = slowdowns[n%len(slowdowns)]
	}
	return all
}

// source is the package at one tag. From neutral on, unrelated functions move the kernels' code.
func (s specimen) source(all []workload, tag string) string {
	var code strings.Builder
	code.WriteString("module Specimen\n" + prelude)
	if s.LoadTime > 0 {
		fmt.Fprintf(&code, "__init__() = spin(%g)\n", s.LoadTime)
	}
	if s.Form == "testitems" {
		fmt.Fprintf(&code, "const COLD = Ref(true)\nget_ready() = COLD[] && (spin(%g); COLD[] = false)\n", s.ColdTime)
	}
	for i, w := range all {
		count := repeats
		if tag != "base" {
			fmt.Fprintf(&code, "@noinline filler%d(x::Int) = x%s\nprecompile(filler%[1]d, (Int,))\n", i, strings.Repeat(" * x ⊻ 7", 1+i%5))
		}
		if tag == "planted" {
			count = w.changed
		}
		if s.Form == "testitems" {
			// An item's time is mostly compilation, half a second of it, which no count changes.
			fmt.Fprintf(&code, "delay_%s() = spin(%g)\n", w.name, float64(count-repeats)/repeats*(s.ColdTime+0.5))
			count = repeats
		}
		fmt.Fprintf(&code, `input_%[1]s(n=%[2]d) = %[3]s
@noinline function once_%[1]s(x)
    %[4]s
end
function %[1]s(x)
    for _ in 2:%[5]d
        Base.donotdelete(once_%[1]s(Base.compilerbarrier(:const, x)))
    end
    return once_%[1]s(x)
end
`, w.name, w.size, w.input, w.work, count)
		if s.Compiled {
			fmt.Fprintf(&code, "precompile(%[1]s, (typeof(input_%[1]s()),))\n", w.name)
		}
	}
	return code.String() + "end\n"
}

// suite is the files that declare the workloads.
func (s specimen) suite(all []workload) map[string]string {
	each := func(head, line string) string {
		for _, w := range all {
			head += strings.ReplaceAll(line, "NAME", w.name) + "\n"
		}
		return head
	}
	switch s.Form {
	case "benchmarktools":
		return map[string]string{"benchmark/benchmarks.jl": each("using BenchmarkTools, Specimen\nSUITE = BenchmarkGroup()\n",
			`SUITE["NAME"] = @benchmarkable Specimen.NAME($(Specimen.input_NAME()))`)}
	case "testitems":
		return map[string]string{"test/items.jl": each("",
			`@testitem "NAME" begin
    Specimen.get_ready(); Specimen.delay_NAME(); x = Specimen.input_NAME()
    @test all(_ -> Specimen.NAME(x) == Specimen.once_NAME(x), 1:20)
end`)}
	default:
		return map[string]string{
			"perf/scenarios.toml": each("schema_version = \"perfchecker-scenario-catalog/1\"\n", "[[scenarios]]\nid = \"NAME\"\nsource = \"cases.jl\"\nfactory = \"NAME\""),
			"perf/cases.jl": each("import Specimen\n",
				"NAME(_) = (prepare = Specimen.input_NAME, operation = Specimen.NAME, verify = (x, y) -> y == Specimen.once_NAME(x))"),
		}
	}
}

// plant writes a repository with the tags base, neutral and planted, and
// returns each workload's true ratio of planted over base.
func (s specimen) plant(dir string) (map[string]float64, error) {
	all := s.workloads()
	tree := s.suite(all)
	tree["Project.toml"] = "name = \"Specimen\"\nuuid = \"5f0c7b0e-2d1c-4a57-9a43-6a1f0de7c311\"\nversion = \"0.1.0\"\n"
	for _, tag := range []string{"base", "neutral", "planted"} {
		tree["src/Specimen.jl"] = s.source(all, tag)
		if err := commit(dir, tree, tag); err != nil {
			return nil, err
		}
	}
	truth := map[string]float64{}
	for _, w := range all {
		truth[w.name] = float64(w.changed) / repeats
	}
	return truth, nil
}

type planting struct {
	specimen
	Dir string `arg:"" type:"path" help:"The folder to make."`
}

func (p *planting) Run() error {
	if err := os.Mkdir(p.Dir, 0o755); err != nil {
		return err
	}
	truth, err := p.plant(p.Dir)
	if err != nil {
		return err
	}
	text, err := json.Marshal(truth)
	if err != nil {
		return err
	}
	return files.Write(filepath.Join(p.Dir, "truth.json"), text)
}

// commit writes the files in a repository, which it makes if need be, and tags them.
func commit(dir string, tree map[string]string, tag string) error {
	for name, text := range tree {
		if err := files.Write(filepath.Join(dir, name), []byte(text)); err != nil {
			return err
		}
	}
	for _, args := range [][]string{{"init"}, {"add", "."}, {"commit", "-m", tag}, {"tag", tag}} {
		if _, err := git(dir, args...); err != nil {
			return err
		}
	}
	return nil
}

func git(dir string, args ...string) (string, error) {
	out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=perfgate", "-c", "user.email=perfgate@example.invalid"}, args...)...).CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return string(out), err
}
