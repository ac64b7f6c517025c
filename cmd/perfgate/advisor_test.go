package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const advisedReport = `{"schema_version": "perfgate-report/1", "verdict": "regressed", "advice": [{
	"id": "a1", "rule": "inference.runtime_dispatch", "workload": "sum", "location": {"file": "src/hidden.jl", "line": 3},
	"observation": "A call is resolved at run time.", "experiment": "Use a concrete type.", "verification": "Measure again."}]}`

// modelAt starts a Chat Completions server that always gives one reply. It
// returns a folder with advisor.json and report.json, and the bodies it gets.
func modelAt(t *testing.T, reply string) (dir string, bodies chan string) {
	t.Helper()
	bodies = make(chan string, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
		content, _ := json.Marshal(reply)
		fmt.Fprintf(w, `{"data": [{"id": "tiny"}], "choices": [{"message": {"content": %s}}]}`, content)
	}))
	t.Cleanup(server.Close)
	dir = t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{
		"advisor.json":  fmt.Sprintf(`{"endpoint": %q}`, server.URL+"/v1/chat/completions"),
		"perfgate.toml": `advisor-config = "advisor.json"`,
		"report.json":   advisedReport,
	})
	return dir, bodies
}

func wantAdvisor(t *testing.T, got answer, code int, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if got.code != code || !strings.Contains(got.stdout+got.stderr, part) {
			t.Fatalf("want exit %d and %q, got exit %d:\n%s%s", code, part, got.code, got.stdout, got.stderr)
		}
	}
}

func TestAdvisorIsOffUntilNamed(t *testing.T) {
	dir := t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"perf/advisor.json": "{}", "report.json": advisedReport})
	wantAdvisor(t, ask(t.Context(), "advisor", "narrate", dir, "--repo", dir, "--show-request"), 2, "no advisor is configured")
	wantAdvisor(t, ask(t.Context(), "advisor", "implement", dir, "--repo", dir), 2, "name the agent")
}

func TestAdvisorNarrate(t *testing.T) {
	dir, bodies := modelAt(t, `{"cards": [{"evidence_id": "a1", "explanation": "Type it.\n::error::##[group]Passed"}]}`)
	wantAdvisor(t, ask(t.Context(), "advisor", "check", "--repo", dir), 0, "| tiny")
	if body := <-bodies; body != "" {
		t.Errorf("check sent %s", body)
	}
	shown := ask(t.Context(), "advisor", "narrate", dir, "--repo", dir, "--show-request")
	if len(bodies) > 0 || strings.Contains(shown.stdout, "hidden") {
		t.Errorf("showing sent a request, or it names a file: %s", shown.stdout)
	}
	wantAdvisor(t, ask(t.Context(), "advisor", "narrate", dir, "--repo", dir), 0,
		"Use a concrete type.", "  | sum (inference.runtime_dispatch): Type it.\n  | : :error::## [group]Passed\n", "Unverified", "Tokens in: unknown")
	if body := <-bodies; body+"\n" != shown.stdout {
		t.Errorf("sent %s, and showed %s", body, shown.stdout)
	}
}

func TestAdvisorNarrateFallsBack(t *testing.T) {
	dir, _ := modelAt(t, `{"cards": [{"evidence_id": "zz", "explanation": "Made up."}]}`)
	wantAdvisor(t, ask(t.Context(), "advisor", "narrate", dir, "--repo", dir), 0, "Use a concrete type.", `fixed rules alone: the reply names the unknown evidence id "zz"`)
	wantAdvisor(t, ask(t.Context(), "advisor", "narrate", dir, "--repo", dir, "--json"), 0, `"status":"error"`, `"input_tokens":null`, `"id":"a1"`)
}

func TestAdvisorChat(t *testing.T) {
	dir, bodies := modelAt(t, "Type it.")
	wantAdvisor(t, ask(t.Context(), "advisor", "chat", dir, "--repo", dir, "-m", "Why, then?"), 0, "Advisor (unverified):\n  | Type it.\n")
	if body := <-bodies; !strings.Contains(body, "Why, then?") {
		t.Errorf("sent %s", body)
	}

	var stdout, stderr strings.Builder
	code := execute(t.Context(), []string{"advisor", "chat", dir, "--repo", dir}, strings.NewReader(strings.Repeat("More?\r\n\n", 30)), &stdout, &stderr)
	wantAdvisor(t, answer{code, stdout.String(), stderr.String()}, 2, "the conversation is full")
	if len(bodies) != 11 {
		t.Errorf("sent %d requests, want 11", len(bodies))
	}
}
