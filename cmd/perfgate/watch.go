package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// watchEvery is how often the files are looked at, and how long they must rest after a save.
const watchEvery = 250 * time.Millisecond

// watch calls check now and after each save, until it is interrupted. A save cancels a check that is under way.
func watch(ctx context.Context, c *console, settings *config.Settings, check func(context.Context) error) error {
	if len(settings.Candidate) > 0 && !slices.Contains(settings.Candidate, report.WorkingTree) {
		return errors.New("--watch follows the working tree, which is not a candidate; leave out --candidate")
	}
	root, err := gitcmd.Command{Dir: settings.Repo}.Run(ctx, "rev-parse", "--show-toplevel")
	if err != nil {
		return err
	}
	files := watched{root: root, own: []string{settings.Out, settings.CacheDir}}
	state, err := files.state(ctx)
	for err == nil {
		if c.Interactive {
			fmt.Fprint(c.Stderr, ansi.CursorHomePosition+ansi.EraseEntireScreen)
		}
		checking, stop := context.WithCancel(ctx)
		done := make(chan struct{})
		go func() {
			defer close(done)
			err := check(checking)
			if checking.Err() != nil {
				return
			}
			// A mistake in perfgate.toml is put right by the next save.
			if _, silent := errors.AsType[exitCode](err); err != nil && !silent {
				fmt.Fprintln(c.Stderr, "perfgate:", err)
			}
			fmt.Fprintln(c.Stderr, "Waiting for a save. Ctrl-C ends this.")
		}()
		state, err = files.next(ctx, state)
		stop()
		<-done
	}
	return err
}

// watched is a working tree, less the folders that perfgate itself writes to.
type watched struct {
	root string
	own  []string
}

// state changes with the commit, and with any file that Git does not ignore.
func (w watched) state(ctx context.Context) (string, error) {
	git := gitcmd.Command{Dir: w.root}
	records, err := git.Records(ctx, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all")
	// A repository with no commit has no HEAD.
	head, _ := git.Run(ctx, "rev-parse", "--verify", "--quiet", "HEAD")
	var text strings.Builder
	text.WriteString(head)
	for _, record := range records {
		path := filepath.Join(w.root, record[len("XY "):])
		if slices.ContainsFunc(w.own, func(dir string) bool { return within(path, dir) }) {
			continue
		}
		text.WriteString(path)
		if info, err := os.Lstat(path); err == nil {
			fmt.Fprintln(&text, info.ModTime().UnixNano(), info.Size())
		}
	}
	return text.String(), errors.Join(err, ctx.Err())
}

// within takes a path that has no links, as Git gives it.
func within(path, dir string) bool {
	dir, err := filepath.EvalSymlinks(dir)
	return err == nil && strings.HasPrefix(path, dir+string(filepath.Separator))
}

// next waits until the state is another one, and has stopped changing.
func (w watched) next(ctx context.Context, known string) (string, error) {
	for last := known; ; {
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(watchEvery):
		}
		now, err := w.state(ctx)
		if err != nil || now != known && now == last {
			return now, err
		}
		last = now
	}
}
