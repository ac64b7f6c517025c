package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// answer is what the command gave for one command line.
type answer struct {
	code           int
	stdout, stderr string
}

func ask(ctx context.Context, args ...string) answer {
	var stdout, stderr strings.Builder
	code := execute(ctx, args, strings.NewReader(""), &stdout, &stderr)
	return answer{code, stdout.String(), stderr.String()}
}

func init() { verbs = append(verbs, verb{"test-ending", "End as told.", fresh[endingVerb], hidden}) }

type endingVerb struct {
	config.RunFlags
	Code int
	Fail bool
}

func (v *endingVerb) Run(_ context.Context, c *console) error {
	if _, err := c.Settings(); err != nil {
		return err
	}
	if v.Fail {
		return errors.New("it went wrong")
	}
	return exit(v.Code)
}

func TestExitStatus(t *testing.T) {
	for line, want := range map[string]answer{
		"":                           {2, "Usage: perfgate <command>", ""},
		"--help":                     {0, "Examples:", ""},
		"help completion":            {0, "Usage: perfgate completion <shell>", ""},
		"--version":                  {0, "perfgate ", ""},
		"completoin":                 {2, "", `did you mean "completion"`},
		"test-ending":                {0, "", ""},
		"test-ending --help":         {0, "Default: 2m", ""},
		"test-ending --code 1":       {1, "", ""},
		"test-ending --fail":         {2, "", "perfgate: it went wrong"},
		"test-ending --lmit x":       {2, "", `"perfgate test-ending --help"`},
		"test-ending --limit time=5": {2, "", "ambiguous"},
	} {
		got := ask(t.Context(), strings.Fields(line)...)
		holds := func(got, want string) bool { return strings.Contains(got, want) && (got == "") == (want == "") }
		if got.code != want.code || !holds(got.stdout, want.stdout) || !holds(got.stderr, want.stderr) {
			t.Errorf("perfgate %s: got %+v, want %+v", line, got, want)
		}
	}
}

func TestAnErrorAfterCancellationExits130(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if got := ask(ctx, "test-ending", "--fail"); got.code != 130 {
		t.Errorf("got %+v", got)
	}
}

func TestEveryVerbHasHelp(t *testing.T) {
	for _, v := range verbs {
		if got := ask(t.Context(), v.name, "--help"); got.code != 0 || !strings.Contains(got.stdout, "Usage: perfgate "+v.name) {
			t.Errorf("%s --help: %+v", v.name, got)
		}
	}
}

func TestOffers(t *testing.T) {
	for line, want := range map[string]string{
		"compl":                        "completion",
		"completion ":                  "bash zsh fish",
		"test-ending --ba":             "--baseline --baseline-julia",
		"test-ending --no-e":           "--no-explain",
		"test-ending --profile ":       "quick ci historical release",
		"test-ending --profile=r":      "--profile=release",
		"test-ending --profile = r":    "release",
		"test-ending --aggregate =":    "median mean minimum maximum",
		"test-ending --repo ":          "",
		"test-ending --strict --stric": "--strict",
	} {
		got := ask(t.Context(), append([]string{"complete", "--"}, strings.Split(line, " ")...)...)
		if strings.Join(strings.Fields(got.stdout), " ") != want || got.code != 0 {
			t.Errorf("%q: got %+v, want %q", line, got, want)
		}
	}
}

func TestCompletionInRealShells(t *testing.T) {
	for shell, script := range map[string]string{
		"bash": `eval "$(perfgate completion bash)"; COMP_WORDS=(perfgate completion z); COMP_CWORD=2; _perfgate perfgate; echo "${COMPREPLY[@]}"`,
		"fish": `perfgate completion fish | source; complete -C "perfgate completion z"`,
		// zsh lends its completion builtins only to a line editor, so these two print instead.
		"zsh": `compdef() { :; }; compadd() { print -l ${(P)2}; }; eval "$(perfgate completion zsh)"; words=(perfgate completion z); CURRENT=3; _perfgate`,
	} {
		t.Run(shell, func(t *testing.T) {
			cmd := exec.Command(testkit.Tool(t, shell), "-c", script)
			cmd.Env = []string{"HOME=" + t.TempDir(), "PATH=" + filepath.Dir(testkit.Binary(t)) + string(os.PathListSeparator) + os.Getenv("PATH")}
			if out, err := cmd.CombinedOutput(); err != nil || string(out) != "zsh\n" {
				t.Errorf("got %q, %v", out, err)
			}
		})
	}
}
