package main

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"github.com/perfgate-jl/perfgate/gate/advisor/evaluation"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// walkthrough is a page of the manual whose commands a test runs in order, all of them.
type walkthrough struct {
	t        *testing.T
	root     string
	text     string
	commands []string
}

func startWalkthrough(t *testing.T, name string) *walkthrough {
	t.Helper()
	t.Setenv("PATH", filepath.Dir(testkit.Julia(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("PERFGATE_CACHE_DIR", testkit.CacheDir(t))
	t.Setenv("GITHUB_ACTIONS", "")
	t.Setenv("CI", "")
	p := &walkthrough{t: t, root: testkit.Root(t)}
	p.text = manualPage(t, name)
	for _, block := range p.blocks("sh") {
		p.commands = slices.AppendSeq(p.commands, strings.Lines(block))
	}
	t.Cleanup(func() {
		if len(p.commands) > 0 {
			t.Errorf("these were not run: %q", p.commands)
		}
	})
	return p
}

func (p *walkthrough) blocks(language string) (blocks []string) {
	for _, found := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(p.text, -1) {
		blocks = append(blocks, found[1])
	}
	return blocks
}

// next runs the next command, with more arguments. Runs of spaces in its output become one.
func (p *walkthrough) next(more ...string) answer {
	p.t.Helper()
	line, _, _ := strings.Cut(p.commands[0], "#")
	p.commands = p.commands[1:]
	words, err := shellquote.Split(strings.Replace(line, "testdata", shellquote.Join(filepath.Join(p.root, "testdata")), 1))
	if err != nil || words[0] != "perfgate" {
		p.t.Fatalf("%q is no command: %v", line, err)
	}
	got := ask(p.t.Context(), append(words[1:], more...)...)
	got.stdout = regexp.MustCompile(" +").ReplaceAllString(got.stdout, " ")
	return got
}

func wantGitStatus(t *testing.T, repo *testkit.Repo, want string) {
	t.Helper()
	if got := repo.Git("status", "--porcelain"); got != want {
		t.Fatalf("git status is %q, want %q", got, want)
	}
}

func TestTheManualOfInvestigations(t *testing.T) {
	testkit.Long(t)
	page := startWalkthrough(t, "investigations.md")
	repo := looseRepo(t, map[string]string{
		"perf/scenarios.toml": "schema_version = \"perfchecker-scenario-catalog/1\"\nscenarios = [{id = \"parse/floats\", source = \"cases.jl\"}]",
		"perf/cases.jl":       looseScenarios["perf/cases.jl"],
		"perf/advisor.json":   `{"protocol": "command", "command": ["false"]}`,
		"test/runtests.jl":    strings.Repeat("@test Loose.total([1.0]) == 2\n", 3),
	})
	repo.Git("tag", "v1.2.0")
	t.Chdir(repo.Dir)
	wantAdvisor(t, ask(t.Context(), "investigate", "--advisor-config", "perf/advisor.json", "--show-request"), 0, "experiment-1")
	wantGitStatus(t, repo, "")

	wantAdvisor(t, page.next(), 0, "2 complete", "factor has no fixed type")
	wantAdvisor(t, page.next(), 0, "JET is not in the workers' environment")
	wantAdvisor(t, page.next(), 0, "Imported diagnosis", "2 unavailable")
	wantAdvisor(t, page.next(), 0, "parse/floats: The code reads a global")
	wantAdvisor(t, page.next(), 0, `"inference.untyped_global"`, `"evidence.analyzer"`)
	wantAdvisor(t, page.next(), 0, "budget_exhausted", "experiment-2 allocations parse/floats complete")
	wantAdvisor(t, page.next(), 0, "1 declared workload")
	wantAdvisor(t, page.next(), 0, "Nothing changed")
	wantGitStatus(t, repo, "")
}

// ollamaAt serves one model, which explains the first finding and chooses no experiment.
func ollamaAt(t *testing.T) string {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		reply := `{"experiment_id": "stop"}`
		if found := regexp.MustCompile(`"evidence_id":\{"enum":\[("\w+")`).FindSubmatch(body); found != nil {
			reply = fmt.Sprintf(`{"cards": [{"evidence_id": %s, "explanation": "Drop the sines."}]}`, found[1])
		}
		fmt.Fprintf(w, `{"models": [{"name": "MODEL:latest"}], "message": {"content": %q}}`, reply)
	}))
	t.Cleanup(server.Close)
	return server.URL + "/api/chat"
}

func TestTheManualOfAdvisors(t *testing.T) {
	testkit.Long(t)
	page := startWalkthrough(t, "advisors.md")
	// No pattern for secrets matches these names, so only their configurations hide them.
	t.Setenv("MY_LLM", "first-value")
	repo := testkit.NewRepo(t)
	repo.Write(testkit.Package("Patient", "answer() = 42"))
	repo.Write(map[string]string{
		"perfgate.toml":       `advisor-config = "perf/advisor.json"`,
		"perf/advisor.json":   strings.Replace(page.blocks("json")[0], "{", fmt.Sprintf(`{"api_key_env": "MY_LLM", "endpoint": %q,`, ollamaAt(t)), 1),
		"perf/agent.json":     `{"protocol": "command", "api_key_env": "MY_AGENT", "command": ["sh", "-c", "echo 'module Patient answer() = 42 end' >src/Patient.jl"]}`,
		"perf/scenarios.toml": "schema_version = \"perfchecker-scenario-catalog/1\"\nroot = \"..\"\n[[scenarios]]\nid = \"answer\"\nsource = \"cases.jl\"\nfactory = \"case\"\n",
		"perf/cases.jl": `using Patient
			case(_) = (prepare = () -> 0, operation = _ -> Patient.answer(), verify = (_, x) -> x == 42 && !any(in(values(ENV)), ("first-value", "second-value")))`,
	})
	repo.Commit("Start")
	repo.Write(testkit.Package("Patient", "answer() = sum(sin, 1:100_000) > 9 ? 0 : 42"))
	repo.Commit("Slow down")
	t.Chdir(repo.Dir)

	wantAdvisor(t, page.next(), 0, "| MODEL:latest")
	wantAdvisor(t, page.next(), 1, "answer at src/Patient.jl")
	if text := textAt(t, "perfgate-report", "report.md"); !strings.Contains(text, "Drop the sines.") {
		t.Errorf("the advisor is not in:\n%s", text)
	}

	t.Setenv("MY_AGENT", "second-value")
	wantAdvisor(t, page.next(), 0, "+module Patient answer() = 42 end", "Still correct? yes", "Measurably faster? yes")
	t.Setenv("CI", "true")
	wantAdvisor(t, ask(t.Context(), "advisor", "apply"), 2, "only an artifact")
	wantGitStatus(t, repo, "")
	t.Setenv("CI", "")
	wantAdvisor(t, page.next(), 0, `Changed: "src/Patient.jl"`)
	wantGitStatus(t, repo, "M src/Patient.jl")
	wantAdvisor(t, page.next(), 0, `Restored: "src/Patient.jl"`)
	wantGitStatus(t, repo, "")

	// This agent gives a wrong answer, and edits the check to suit it.
	tools := t.TempDir()
	cheat := "#!/bin/sh\necho 'module Patient answer() = 41 end' >src/Patient.jl; sed -i.old s/42/41/ perf/cases.jl\n"
	if err := os.WriteFile(filepath.Join(tools, "my-agent"), []byte(cheat), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools+string(os.PathListSeparator)+os.Getenv("PATH"))
	wantAdvisor(t, page.next(), 1, "Still correct? no", `"perf/cases.jl"`)
	if saved := textAt(t, "perfgate-report", "proposal", "proposal.json"); !strings.Contains(saved, `"answer": "no"`) {
		t.Errorf("the saved proposal is %s", saved)
	}

	// The columns are cases, found, omitted, unsupported, experiments and failed requests.
	wantAdvisor(t, page.next("--max-experiments", "1"), 0,
		"deterministic 1 1 0 0 1 0", "model_writer 1 1 0 0 0 0", "model_investigator 1 0 1 0 0 0", "do not make the prose true")

	testkit.WriteFiles(t, tools, map[string]string{evaluation.LabelsFile: page.blocks("toml")[0], "ask.json": `{"protocol": "command", "command": ["ask"]}`})
	if cases, err := evaluation.ReadCorpus(tools); err != nil || len(cases[0].Tools) != 2 {
		t.Errorf("the labels give %+v, %v", cases, err)
	}
	keysOf := func(text string) []string {
		var members map[string]any
		if err := json.Unmarshal([]byte(text), &members); err != nil {
			t.Fatalf("%v in %s", err, text)
		}
		return slices.Sorted(maps.Keys(members))
	}
	shown := ask(t.Context(), "advisor", "narrate", "--advisor-config", filepath.Join(tools, "ask.json"), "--show-request")
	if got, want := keysOf(shown.stdout), keysOf(page.blocks("json")[1]); !slices.Equal(got, want) {
		t.Errorf("a command is sent %q, and the manual has %q", got, want)
	}
}
