//go:build unix

package advisor

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func shell(script string, args ...string) object {
	return object{"protocol": "command", "command": append([]string{"sh", "-c", script}, args...)}
}

func TestACommandGetsTheRequestAndNoJobCredentials(t *testing.T) {
	for _, name := range []string{"GITHUB_TOKEN", "INPUT_TOKEN", "ACTIONS_RUNTIME_TOKEN", "AWS_SECRET", "MY_LLM"} {
		t.Setenv(name, "value-of-"+name)
	}
	saved := filepath.Join(t.TempDir(), "saved")
	values := shell(`cat >"$0"; env >"$0.env"; echo "$1"`, saved, goodCards)
	values["api_key_env"] = "MY_LLM"
	c := configure(t, values)
	wantGoodCards(t, c.Narrate(t.Context(), advice))

	shown, _ := c.NarrationRequest(advice).Bytes()
	if got, _ := os.ReadFile(saved); string(got) != string(shown) || decode(t, string(got))["task"] != "narrate" {
		t.Errorf("the command read %s, and %s was shown", got, shown)
	}
	env, _ := os.ReadFile(saved + ".env")
	if strings.Count(string(env), "value-of-") != 1 || !strings.Contains(string(env), "MY_LLM=value-of-MY_LLM") {
		t.Error("the command must get its own key and no other credential")
	}
}

func TestFailingPrograms(t *testing.T) {
	wantFallback(t, configure(t, shell("echo no model >&2; exit 3")).Narrate(t.Context(), advice), StatusError, "exit status 3: no model")
	wantFallback(t, configure(t, shell("yes")).Narrate(t.Context(), advice), StatusError, "over the limit of 1000000")
	for _, protocol := range []string{"command", "mcp_stdio"} {
		c := configure(t, object{"protocol": protocol, "command": []string{"./absent"}, "mcp_tool": "ask"})
		wantFallback(t, c.Narrate(t.Context(), advice), StatusUnavailable, "./absent")
	}
	for _, script := range []string{"echo no model >&2; exit 3", "echo no model >&2; yes not JSON"} {
		server := shell(script)
		server["protocol"], server["mcp_tool"] = "mcp_stdio", "ask"
		wantFallback(t, configure(t, server).Narrate(t.Context(), advice), StatusError, "no model")
	}
}

func TestARelativeCommandIsFoundOnlyBesideItsFile(t *testing.T) {
	const text = `{"protocol":"command","command":["sh","ask.sh"]}`
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"advisor.json": text, "ask.sh": "echo first; echo second"})
	loaded, err := Load(filepath.Join(dir, "advisor.json"))
	if err != nil {
		t.Fatal(err)
	}
	if names, err := loaded.Check(t.Context()); !slices.Equal(names, []string{"first", "second"}) {
		t.Errorf("got %q, %v", names, err)
	}

	t.Chdir(dir)
	_, err = configure(t, decode(t, text)).Check(t.Context())
	wantError(t, err, "ask.sh")
}

func TestCancellingEndsAProgramAndItsChildren(t *testing.T) {
	for _, protocol := range []string{"command", "mcp_stdio"} {
		t.Run(protocol, func(t *testing.T) {
			t.Parallel()
			// The pipe reaches its end only when every process that holds it has gone.
			pipe := filepath.Join(t.TempDir(), "pipe")
			if err := syscall.Mkfifo(pipe, 0o600); err != nil {
				t.Fatal(err)
			}
			ctx, cancel := context.WithCancel(t.Context())
			gone := make(chan error)
			go func() {
				held, err := os.Open(pipe)
				cancel()
				if err == nil {
					_, err = io.ReadAll(held)
					_ = held.Close()
				}
				gone <- err
			}()
			values := shell(`trap "" TERM; sleep 3000 3>"$0" & wait`, pipe)
			values["protocol"], values["mcp_tool"], values["timeout"] = protocol, "ask", 3600
			wantFallback(t, configure(t, values).Narrate(ctx, advice), StatusCancelled, "cancelled")
			if err := <-gone; err != nil {
				t.Error(err)
			}
		})
	}
}
