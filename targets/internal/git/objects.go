package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/storage/filesystem"

	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// errMissing marks an object that neither the clone nor a fetch has brought.
var errMissing = errors.New("missing from this clone")

// streamedBytes is the size above which go-git streams an object.
const streamedBytes = 8 << 20

// newReader goes straight to the object store, because opening a repository
// with go-git fails on extensions that have no bearing on objects.
func newReader(gitDir string) *filesystem.Storage {
	return filesystem.NewStorageWithOptions(osfs.New(gitDir), cache.NewObjectLRU(16*cache.MiByte),
		filesystem.Options{KeepDescriptors: true, LargeObjectThreshold: streamedBytes})
}

// object finds an object with go-git, or returns nil.
func (r *Repository) object(hash string) plumbing.EncodedObject {
	if !plumbing.IsHash(hash) {
		return nil
	}
	for _, reader := range r.readers {
		if object, err := reader.EncodedObject(plumbing.AnyObject, plumbing.NewHash(hash)); err == nil {
			return object
		}
	}
	return nil
}

// Has reports whether an object is at hand.
func (r *Repository) Has(ctx context.Context, hash string) bool {
	if r.object(hash) != nil {
		return true
	}
	_, err := r.view.Run(ctx, "cat-file", "-e", hash)
	return err == nil
}

// visitor receives the content of the object at an index of a list.
type visitor func(index int, content io.Reader) error

// visit reads objects, in no particular order.
func (r *Repository) visit(ctx context.Context, hashes []string, visit visitor) error {
	var rest []int
	var request strings.Builder
	for i, hash := range hashes {
		if err := ctx.Err(); err != nil {
			return err
		}
		object := r.object(hash)
		if object == nil {
			rest = append(rest, i)
			request.WriteString(hash + "\n")
			continue
		}
		content, err := object.Reader()
		if err != nil {
			return err
		}
		if err := errors.Join(visit(i, content), content.Close()); err != nil {
			return err
		}
	}
	if len(rest) == 0 {
		return nil
	}
	return r.visitWithGit(ctx, request.String(), rest, visit)
}

func (r *Repository) visitWithGit(ctx context.Context, request string, indexes []int, visit visitor) error {
	batch := r.view
	batch.Stdin = request
	running, stop := context.WithCancel(ctx)
	defer stop()
	cmd := batch.Build(running, "cat-file", "--batch")
	pipe, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return gitcmd.Explain(ctx, "cat-file", err)
	}
	defer func() { stop(); _ = cmd.Wait() }()
	out := bufio.NewReader(pipe)
	for _, i := range indexes {
		header, err := out.ReadString('\n')
		if err != nil {
			return gitcmd.Explain(ctx, "cat-file", err)
		}
		var hash, kind string
		content := &io.LimitedReader{R: out}
		if _, err := fmt.Sscan(header, &hash, &kind, &content.N); err != nil {
			return fmt.Errorf("object %s is %w", hash, errMissing)
		}
		if err := visit(i, content); err != nil {
			return err
		}
		// A line end follows the content, so a cut-off object fails here.
		if _, err := io.CopyN(io.Discard, out, content.N+1); err != nil {
			return gitcmd.Explain(ctx, "cat-file", err)
		}
	}
	return nil
}

// readAll passes each file's content to visit once.
func readAll(ctx context.Context, all []File, visit visitor) error {
	type origin struct {
		repo   *Repository
		commit string
	}
	stored := map[origin][]int{}
	for i, file := range all {
		if file.disk == "" {
			from := origin{file.repo, file.commit}
			stored[from] = append(stored[from], i)
			continue
		}
		content, err := os.Open(file.disk)
		if err != nil {
			return err
		}
		if err := errors.Join(visit(i, content), content.Close(), ctx.Err()); err != nil {
			return err
		}
	}
	done := make([]bool, len(all))
	for from, indexes := range stored {
		err := from.repo.orFetch(ctx, from.commit, func() error {
			indexes = slices.DeleteFunc(indexes, func(i int) bool { return done[i] })
			hashes := make([]string, len(indexes))
			for n, i := range indexes {
				hashes[n] = all[i].Hash
			}
			return from.repo.visit(ctx, hashes, func(n int, content io.Reader) error {
				done[indexes[n]] = true
				return visit(indexes[n], content)
			})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Commit is a commit's place in history.
type Commit struct {
	Hash, Tree string
	Parents    []string
	// Subject is the first line of the message.
	Subject string
	Author  string
}

// read parses a commit itself, since Git hides the parents of a shallow
// clone's last commit.
func (r *Repository) read(ctx context.Context, hash string) (Commit, error) {
	commit := Commit{Hash: hash}
	err := r.visit(ctx, []string{hash}, func(_ int, content io.Reader) error {
		for lines := bufio.NewScanner(content); lines.Scan(); {
			if lines.Text() == "" {
				lines.Scan()
				commit.Subject = lines.Text()
				return nil
			}
			switch field, value, _ := strings.Cut(lines.Text(), " "); field {
			case "tree":
				commit.Tree = value
			case "author":
				commit.Author, _, _ = strings.Cut(value, " <")
			case "parent":
				commit.Parents = append(commit.Parents, value)
			}
		}
		return nil
	})
	if err == nil && commit.Tree == "" {
		err = fmt.Errorf("%s is not a commit", hash)
	}
	return commit, err
}

// Commit reads a commit, fetching it if the clone lacks it.
func (r *Repository) Commit(ctx context.Context, hash string) (commit Commit, err error) {
	err = r.orFetch(ctx, hash, func() error {
		commit, err = r.read(ctx, hash)
		return err
	})
	return commit, err
}

// orFetch runs read, and again after fetching the commit if objects are missing.
func (r *Repository) orFetch(ctx context.Context, commit string, read func() error) error {
	err := read()
	if !errors.Is(err, errMissing) || commit == "" {
		return err
	}
	if _, fetchErr := r.Fetch(ctx, "", commit); fetchErr != nil {
		return fmt.Errorf("%w, and fetching commit %s failed: %w", err, commit, fetchErr)
	}
	return read()
}
