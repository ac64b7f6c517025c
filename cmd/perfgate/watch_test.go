package main

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestASaveCancelsTheCheckAndStartsAnother(t *testing.T) {
	t.Parallel()
	repo := testkit.NewRepo(t)
	repo.Write(map[string]string{"src/a.jl": "1", ".gitignore": "*.log\n"})
	repo.Commit("first")
	settings := config.Default()
	settings.Repo, settings.Out = repo.Dir, filepath.Join(repo.Dir, "out")

	files := watched{root: repo.Git("rev-parse", "--show-toplevel"), own: []string{settings.Out}}
	before, _ := files.state(t.Context())
	repo.Write(map[string]string{"out/report.json": "{}", "a.log": "ignored"})
	if after, err := files.state(t.Context()); err != nil || after != before {
		t.Errorf("the report or an ignored file counts as a save: %q, %v", after, err)
	}

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	saves := []map[string]string{{"src/a.jl": "22"}, {"src/a.jl": "333"}, {"src/new.jl": ""}}
	err := watch(ctx, newConsole(nil, io.Discard, io.Discard), settings, func(ctx context.Context) error {
		if len(saves) == 0 {
			interrupt()
		} else {
			repo.Write(saves[0])
			saves = saves[1:]
		}
		<-ctx.Done()
		return nil
	})
	if !errors.Is(err, context.Canceled) || len(saves) > 0 {
		t.Errorf("it ended with %v before the saves %v", err, saves)
	}
	got := ask(t.Context(), "run", "--watch", "--repo", repo.Dir, "--candidate", "HEAD")
	if got.code != 2 || !strings.Contains(got.stderr, "leave out --candidate") {
		t.Errorf("watching a commit gave %+v", got)
	}
}
