package provider

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// exitGrace is how long a program or a session gets to end by itself.
const exitGrace = 500 * time.Millisecond

// Program is a local executable. It is started without a shell, once a request.
type Program struct {
	Args []string
	// Dir is the folder that it runs in. When that is empty it runs in a new
	// empty folder, where a relative path cannot name a file under review.
	Dir string
	// KeyVariable names a variable that it gets even if it would be withheld.
	KeyVariable string
}

// Destination implements [Provider].
func (p Program) Destination() string { return fmt.Sprintf("the local program %q", p.Args) }

// process is a program, ready to start in a process group of its own.
type process struct {
	*exec.Cmd
	stderr  capture
	scratch string
	// endGroup is set once the program has started.
	endGroup func()
}

func (p Program) prepare(ctx context.Context) (*process, error) {
	child := &process{Cmd: exec.CommandContext(ctx, p.Args[0], p.Args[1:]...)}
	child.Dir = p.Dir
	if p.Dir == "" {
		scratch, err := os.MkdirTemp("", "perfgate-advisor-")
		if err != nil {
			return nil, err
		}
		child.Dir, child.scratch = scratch, scratch
	}
	child.Env = slices.DeleteFunc(child.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		return name != p.KeyVariable && (worker.IsSecret(name, value, true) || slices.Contains(gitPlaces, name))
	})
	child.Stderr = &child.stderr
	child.WaitDelay = exitGrace
	return child, nil
}

// gitPlaces are the variables that would point Git at the user's repository.
var gitPlaces = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}

func (p *process) start() (err error) {
	if p.endGroup, err = worker.StartGroup(p.Cmd); err != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return nil
}

// release ends whatever the program left running.
func (p *process) release() {
	if p.endGroup != nil {
		p.endGroup()
	}
	if p.scratch != "" {
		_ = os.RemoveAll(p.scratch)
	}
}

// explain adds to a failure what the program said about it.
func (p *process) explain(err error) error {
	if said, _ := p.stderr.text(); said != "" {
		return fmt.Errorf("%s: %w: %s", p.Args[0], err, said)
	}
	return fmt.Errorf("%s: %w", p.Args[0], err)
}
