package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/gitcmd"
)

// maxPointerBytes is the size that Git LFS sets for a pointer file.
const maxPointerBytes = 1024

var pointerForm = regexp.MustCompile(`^version https://git-lfs\.github\.com/spec/v1\n(?:ext-.*\n)*oid sha256:([0-9a-f]{64})\nsize [0-9]+\n$`)

// pointer stands for a file that Git LFS stores.
type pointer struct{ text, id string }

// parsePointer returns nil for any other content.
func parsePointer(text []byte) *pointer {
	match := pointerForm.FindSubmatch(text)
	if match == nil {
		return nil
	}
	return &pointer{text: string(text), id: string(match[1])}
}

// isPointer tells a file that the user's checkout left as a pointer, and that
// therefore stays one on every side.
func isPointer(name string) bool {
	text, err := files.Read(name, maxPointerBytes)
	return err == nil && pointerForm.Match(bytes.ReplaceAll(text, []byte("\r"), nil))
}

// copyLarge writes the content behind a pointer, from the clone or else
// through Git LFS, which downloads into a private repository.
func (r *Repository) copyLarge(ctx context.Context, p *pointer, out io.Writer) error {
	if stored, err := os.Open(filepath.Join(r.common, "lfs", "objects", p.id[:2], p.id[2:4], p.id)); err == nil {
		_, err = io.Copy(out, stored)
		return errors.Join(err, stored.Close())
	}
	if used, _ := r.user().Run(ctx, "config", "filter.lfs.smudge"); used == "" {
		// Without Git LFS, the user's own checkout would hold the pointer too.
		_, err := io.WriteString(out, p.text)
		return errors.Join(err, ctx.Err())
	}
	private, err := r.connect(ctx, "")
	if err == nil {
		private.Stdin = p.text
		private.Set("remote.lfsdefault", "source")
		var complaint strings.Builder
		cmd := private.Build(ctx, "lfs", "smudge")
		cmd.Stdout, cmd.Stderr = out, &complaint
		if cmd.Run() != nil {
			err = errors.Join(ctx.Err(), errors.New(gitcmd.Redact(strings.TrimSpace(complaint.String()))))
		}
	}
	if err != nil {
		return fmt.Errorf("its Git LFS content is not in this clone (git lfs fetch --all gets it), and downloading it failed: %w", err)
	}
	return nil
}
