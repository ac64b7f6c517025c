package testkit_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestTheStandInBehavesLikeBenchmarkTools(t *testing.T) {
	testkit.NeedRealPackage(t, "BenchmarkTools")
	folder := filepath.Join(testkit.Root(t), "testdata", "standin")
	behaviour := func(first string) string {
		cmd := exec.Command(testkit.Julia(t), "--startup-file=no", "-e", first+"; include(ARGS[1])",
			filepath.Join(folder, "behaviour.jl"))
		var log strings.Builder
		cmd.Env, cmd.Stderr = append(os.Environ(), "STANDIN="+folder), &log
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%v\n%s", err, &log)
		}
		return string(out)
	}
	want := behaviour(`using Pkg; Pkg.activate(temp=true); Pkg.add(name="BenchmarkTools", version="1.8")`)
	got := behaviour(`pushfirst!(LOAD_PATH, ENV["STANDIN"])`)
	if got != want || !strings.Contains(want, "seeet") {
		t.Errorf("the stand-in prints\n%s\nand BenchmarkTools\n%s", got, want)
	}
}
