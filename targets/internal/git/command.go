package git

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// command is one run of the git program.
type command struct {
	// dir is a working tree, or with bare a private repository.
	dir  string
	bare bool
	// network allows transports. Without it, Git cannot fill a partial clone
	// on the quiet, which would write to the user's repository.
	network bool
	// config travels in the environment, where other users cannot read a token.
	config []setting
	stdin  string
}

type setting struct{ key, value string }

// inherited lists the GIT_ variables that are passed on. The others point a
// hook's children at its repository, or trace credentials into logs.
var inherited = []string{
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_",
	"GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_PROXY_", "GIT_HTTP_", "GIT_ALLOW_PROTOCOL", "GIT_CEILING_DIRECTORIES",
}

func (c command) build(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = c.dir, strings.NewReader(c.stdin), time.Second
	detach(cmd)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") &&
			!slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
	if c.bare {
		cmd.Env = append(cmd.Env, "GIT_DIR="+c.dir)
	}
	if !c.network {
		cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	count := 0
	_, _ = fmt.Sscan(os.Getenv("GIT_CONFIG_COUNT"), &count)
	quiet := []setting{{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"gc.auto", "0"}, {"maintenance.auto", "false"}}
	for _, s := range slices.Concat(quiet, c.safeFolders(), c.config) {
		cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	cmd.Env = append(cmd.Env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count))
	return cmd
}

// safeFolders trusts a workflow's own workspace. In a container job that belongs
// to another user, and actions/checkout trusts it for its own step only.
func (c command) safeFolders() (safe []setting) {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	below, err := filepath.Rel(workspace, c.dir)
	if workspace == "" || err != nil || !filepath.IsLocal(below) {
		return nil
	}
	for ; below != "."; below = filepath.Dir(below) {
		safe = append(safe, setting{"safe.directory", filepath.Join(workspace, below)})
	}
	return append(safe, setting{"safe.directory", workspace})
}

// run returns the command's output without its last line end.
func (c command) run(ctx context.Context, args ...string) (string, error) {
	out, err := c.build(ctx, args...).Output()
	return string(bytes.TrimSuffix(out, []byte("\n"))), explain(ctx, args[0], err)
}

// records returns the output of a command that was given -z.
func (c command) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// explain turns a failed command into Git's own words.
func explain(ctx context.Context, verb string, err error) error {
	var exit *exec.ExitError
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.As(err, &exit):
		return fmt.Errorf("git %s: %s", verb, cmp.Or(Redact(strings.TrimSpace(string(exit.Stderr))), exit.String()))
	case errors.Is(err, exec.ErrNotFound):
		return errors.New("the git command is not on PATH: install Git 2.31 or later")
	default:
		return fmt.Errorf("git %s: %w", verb, err)
	}
}
