package targets_test

import (
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

func TestInputsAreTheDonorsFilesAroundTheSidesOwnSource(t *testing.T) {
	repo := demo(t)
	repo.Write(below("lib/Part", testkit.Package("Part", "old")))
	repo.Write(tree{"data/rows.txt": "old", "data/gone.txt": "old", "ext/E.jl": "old"})
	repo.Commit("first")
	repo.Git("rm", "--quiet", "data/gone.txt")
	repo.Write(below("lib/Part", testkit.Package("Part", "new")))
	repo.Write(tree{"data/rows.txt": "new", "ext/E.jl": "new", "src/added.jl": "new"})
	repo.Commit("second")
	repo.Write(tree{"src/added.jl": "newer"})
	repo.Commit("third")
	s := readOnly(t, repo)
	first, second, third := s.checkout("HEAD~2"), s.checkout("HEAD~1"), s.checkout("HEAD")

	want := contents(t, first.Root)
	want["data/rows.txt"] = "new"
	delete(want, "data/gone.txt")
	equal(t, "the inputs", contents(t, must(s.Inputs(t.Context(), first, third))(t).To), want)
	equal(t, "the inputs where only the source differs", must(s.Inputs(t.Context(), second, third))(t).To, "")
}

func TestInputsFollowAPackageThatHasMoved(t *testing.T) {
	repo := demo(t)
	repo.Commit("at the root")
	repo.Git("rm", "--quiet", "-r", ".")
	repo.Write(below("lib/Demo", testkit.Package("Demo", "moved")))
	repo.Write(tree{"lib/Demo/rows.txt": "new"})
	repo.Commit("moved")
	s := open(t, targets.Options{Repo: filepath.Join(repo.Dir, "lib", "Demo")})
	old := s.checkout("HEAD~1")
	inputs, want := must(s.Inputs(t.Context(), old, s.checkout("HEAD")))(t), contents(t, old.Dir)
	want["rows.txt"] = "new"
	equal(t, "the folder that it stands for", inputs.From, old.Dir)
	equal(t, "the inputs", contents(t, inputs.To), want)
}
