package targets_test

import (
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

func TestPatchesAndOrder(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	repo.Write(tree{"a b.jl": "one\n-- two\nthree\n"})
	first := repo.Commit("first")
	repo.Write(tree{"a b.jl": "one\n++ 2\nthree\nfour\n", `é"\.bin`: "\x00"})
	second := repo.Commit("second\twith a tab")
	third := repo.Commit("empty")
	s := readOnly(t, repo)
	from, to := s.resolve(first), s.resolve(third)

	patches, err := s.Patches(t.Context(), from, to)
	equal(t, "the error", err, nil)
	equal(t, "the patches", patches, map[string]targets.Patch{third: {}, second: {
		"a b.jl": {{Removed: "-- two\n", Added: "++ 2\n"}, {Added: "four\n"}}, `é"\.bin`: nil,
	}})
	commits, _ := s.History(t.Context(), from, to)
	equal(t, "who and what", commits[0].Author+": "+commits[0].Subject, "test: second\twith a tab")
	order, _ := s.Order(t.Context(), []string{third, first, second})
	equal(t, "the order", order, map[string]int{first: 1, second: 2, third: 3})
}
