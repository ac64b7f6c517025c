// Package gitcmd runs the git program. It never prompts, runs no hook, and can be cancelled with all that it started.
package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Command says where and how Git runs.
type Command struct {
	// Dir is a working tree, or with Bare a private repository.
	Dir  string
	Bare bool
	// Network allows transports. Without it, Git cannot fill a partial clone
	// on the quiet, which would write to the user's repository.
	Network bool
	// Isolated leaves out the user's and the system's configuration.
	Isolated bool
	// Vars are NAME=value entries added to the environment.
	Vars  []string
	Stdin string

	config []setting
}

type setting struct{ key, value string }

// Set adds to the command's configuration. That travels in the environment, where other users cannot read a token.
func (c *Command) Set(key, value string) {
	c.config = append(slices.Clip(c.config), setting{key, value})
}

// inherited lists the GIT_ variables that are passed on. The others point a
// hook's children at its repository, or trace credentials into logs.
var inherited = []string{
	"GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM",
	"GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_",
	"GIT_EXEC_PATH", "GIT_SSH", "GIT_SSL_", "GIT_ASKPASS", "GIT_PROXY_", "GIT_HTTP_",
	"GIT_ALLOW_PROTOCOL", "GIT_CEILING_DIRECTORIES",
}

// quiet keeps Git from starting programs of its own.
var quiet = []setting{
	{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"gc.auto", "0"}, {"maintenance.auto", "false"},
}

// Build returns the process, not yet started.
func (c Command) Build(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = c.Dir, c.environment(), strings.NewReader(c.Stdin), time.Second
	detach(cmd)
	return cmd
}

func (c Command) environment() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") &&
			!slices.ContainsFunc(inherited, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
	env = append(env, "LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "GIT_NO_REPLACE_OBJECTS=1")
	if c.Bare {
		env = append(env, "GIT_DIR="+c.Dir)
	}
	if !c.Network {
		env = append(env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	}
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	if c.Isolated {
		count = 0
		env = append(env, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	}
	for _, s := range slices.Concat(quiet, c.safeFolders(), c.config) {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, s.key))
		env = append(env, fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, s.value))
		count++
	}
	return append(append(env, fmt.Sprintf("GIT_CONFIG_COUNT=%d", count)), c.Vars...)
}

// safeFolders trusts a workflow's own workspace. In a container job that belongs
// to another user, and actions/checkout trusts it for its own step only.
func (c Command) safeFolders() (safe []setting) {
	workspace := os.Getenv("GITHUB_WORKSPACE")
	below, err := filepath.Rel(workspace, c.Dir)
	if workspace == "" || err != nil || !filepath.IsLocal(below) {
		return nil
	}
	for ; below != "."; below = filepath.Dir(below) {
		safe = append(safe, setting{"safe.directory", filepath.Join(workspace, below)})
	}
	return append(safe, setting{"safe.directory", workspace})
}

// Output returns all that the command prints.
func (c Command) Output(ctx context.Context, args ...string) ([]byte, error) {
	out, err := c.Build(ctx, args...).Output()
	return out, Explain(ctx, args[0], err)
}

// Run returns the command's output without its last line end.
func (c Command) Run(ctx context.Context, args ...string) (string, error) {
	out, err := c.Output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Records returns the output of a command that was given -z.
func (c Command) Records(ctx context.Context, args ...string) ([]string, error) {
	out, err := c.Run(ctx, args...)
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 }), err
}

// Explain turns a failed command into Git's own words.
func Explain(ctx context.Context, verb string, err error) error {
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

var userinfo = regexp.MustCompile(`(?i)(https?://)[^/\s]*@`)

// Redact takes the credentials out of the web addresses in a text.
func Redact(text string) string { return userinfo.ReplaceAllString(text, "$1") }
