package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// answerLife bounds the use of a remote's earlier answer. It spans the steps of
// one job, of which only the first has the token, and no more: branches move.
const answerLife = time.Hour

// remembering asks the remote, and falls back on its recent answer to the same
// question when it cannot be reached or refuses.
func (r *Repository) remembering(ctx context.Context, question []string, ask func() ([]string, error)) ([]string, error) {
	path := filepath.Join(r.folders.Kept, "answers", cache.Key(append([]string{r.remote.URL}, question...)...))
	answer, err := ask()
	switch {
	case err == nil:
		return answer, files.Write(path, []byte(strings.Join(answer, "\n")))
	case noSuchRef(err):
		return nil, errors.Join(err, files.Write(path, []byte(noSuchRefText)))
	case ctx.Err() != nil || !recent(path):
		return nil, err
	}
	switch text, readErr := os.ReadFile(path); {
	case readErr != nil:
		return nil, err
	case string(text) == noSuchRefText:
		return nil, errors.New(noSuchRefText)
	default:
		return strings.Split(string(text), "\n"), nil
	}
}

// noSuchRefText is how Git says that a remote lacks a name.
const noSuchRefText = "couldn't find remote ref"

func noSuchRef(err error) bool { return strings.Contains(err.Error(), noSuchRefText) }

func recent(path string) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) < answerLife
}

// keep moves a finished fetch out of the scratch folder and into the view.
func (r *Repository) keep(ctx context.Context, gitDir, content string) error {
	kept := filepath.Join(r.folders.Kept, "fetches", cache.Key(content))
	if slices.Contains(r.sources, kept) {
		return files.RemoveAll(gitDir)
	}
	if err := os.MkdirAll(filepath.Dir(kept), 0o700); err != nil {
		return err
	}
	if err := os.Rename(gitDir, kept); err != nil {
		return err
	}
	return r.addSources(ctx, kept)
}

// keptFetches returns the sound fetches of earlier processes. It deletes them
// all once no process has run for a while.
func (r *Repository) keptFetches(ctx context.Context) []string {
	dir := filepath.Join(r.folders.Kept, "fetches")
	if answers := filepath.Join(r.folders.Kept, "answers"); recent(answers) {
		_ = os.Chtimes(answers, time.Now(), time.Now())
	} else {
		_ = files.RemoveAll(r.folders.Kept)
	}
	items, _ := os.ReadDir(dir)
	var sound []string
	for _, item := range items {
		fetch := gitcmd.Command{Dir: filepath.Join(dir, item.Name()), Bare: true}
		if _, err := fetch.Run(ctx, "fsck", "--no-dangling", "--no-progress"); err == nil {
			sound = append(sound, fetch.Dir)
		} else if ctx.Err() == nil {
			_ = files.RemoveAll(fetch.Dir)
		}
	}
	return sound
}
