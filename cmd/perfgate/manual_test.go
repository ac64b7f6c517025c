package main

import (
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/kballard/go-shellquote"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

var (
	codeBlock = regexp.MustCompile("(?s)```sh\n.*?```")
	// An example is an indented line, which a description may follow, or a code span.
	exampleCommand = regexp.MustCompile("(?m)(?:^  +|`)perfgate ([a-z][^`\n]*?)(?:  | \\| |$|`)")
	placeholder    = regexp.MustCompile(`[ =](PATH|DIR|FILE|FOLDER|NAME|I/N|VERB|COMMAND)\b`)
	exampleFile    = regexp.MustCompile("(?s)```toml\n([^#].*?)```")
)

const aSelection = `{"schema_version": "perfgate-selection/1", "workloads": ["scenario \"kernel\" \"default\""]}`

const anAdvisor = `{"model": "small"}`

func manualPage(t *testing.T, name string) string {
	t.Helper()
	return string(savedBytes(t, filepath.Join(testkit.Root(t), "docs", name)))
}

// examples lists the arguments of each command in a text that has any besides its verb.
func examples(t *testing.T, text string) (commands [][]string) {
	t.Helper()
	text = codeBlock.ReplaceAllStringFunc(text, func(block string) string { return strings.ReplaceAll(block, "\n", "\n  ") })
	for _, found := range exampleCommand.FindAllStringSubmatch(text, -1) {
		words, err := shellquote.Split(found[1])
		if err != nil {
			t.Fatalf("%s: %v", found[0], err)
		}
		if len(words) > 1 && !placeholder.MatchString(found[1]) {
			commands = append(commands, words)
		}
	}
	return commands
}

func TestTheExamplesOfTheManualAndOfHelpAreAccepted(t *testing.T) {
	root, dir := testkit.Root(t), t.TempDir()
	testkit.WriteFiles(t, dir, map[string]string{"perfgate-selection.json": aSelection, "perf/advisor.json": anAdvisor})
	t.Chdir(dir)
	pages, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	text := ask(t.Context(), "--help").stdout
	for _, v := range verbs {
		text += ask(t.Context(), v.name, "--help").stdout
	}
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		text += string(savedBytes(t, page))
	}
	commands, settings := examples(t, text), exampleFile.FindAllStringSubmatch(text, -1)
	if len(commands) < 40 || len(settings) < 5 {
		t.Fatalf("found only %d commands and %d files", len(commands), len(settings))
	}
	for _, words := range commands {
		c := newConsole(nil, io.Discard, io.Discard)
		parser, err := newParser(c, kong.Exit(func(int) {}))
		if err == nil {
			c.Line, err = parser.Parse(words)
		}
		if err == nil {
			_, err = c.Settings()
		}
		// A call for help need not be a whole command.
		if err != nil && !slices.Contains(words, "--help") {
			t.Errorf("%q: %v", words, err)
		}
	}
	for _, file := range settings {
		// [[case]] begins a corpus's labels, and a comment names any other file.
		if err := config.Default().ApplyFile([]byte(file[1])); err != nil && !strings.HasPrefix(file[1], "[[case]]") {
			t.Errorf("%v in\n%s", err, file[1])
		}
	}
}

// To save time only the bisection measures. A run is planned, which proves its targets and workloads.
func TestTheManualsCommandsRun(t *testing.T) {
	testkit.Long(t)
	t.Parallel()
	julia, repo := testkit.Julia(t), testkit.NewRepo(t)
	// Every file is as an editor on Windows saves it.
	write := func(files map[string]string) {
		for name, text := range files {
			repo.Write(map[string]string{name: "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n")})
		}
	}
	commit := func(rounds string) string {
		write(testkit.Package("Demo", "floats(s) = foldl((s, _) -> s * s + 0x3, 1:"+rounds+"; init=s)"))
		return repo.Commit(rounds)
	}
	write(map[string]string{
		config.FileName: "explain = false",
		"perf/scenarios.toml": `schema_version = "perfchecker-scenario-catalog/1"
			scenarios = [{id = "parse/floats", source = "größe 1.jl"}, {id = "kernel", source = "größe 1.jl", factory = "kernel"}]`,
		"perf/größe 1.jl": `using Demo
			make_case(_) = (prepare = () -> UInt(1), operation = Demo.floats, verify = (_, _) -> true)
			kernel(_) = (make_case(0)..., operation = s -> Demo.floats(s) + 1)`,
		"perfgate-selection.json": aSelection,
	})
	commit("10_000")
	repo.Tag("v1.0")
	repo.Tag("v1.2.0")
	repo.Git("switch", "--quiet", "--create", "feature")
	slow := commit("300_000")
	dir := filepath.Join(t.TempDir(), "größe 1")
	if err := os.Rename(repo.Dir, dir); err != nil {
		t.Fatal(err)
	}
	wanted := map[string]answer{
		"bisect": {0, "First slow commit: " + slow, ""}, "shell": {0, "nanoseconds", ""},
		"report": {1, "limit 2%", ""}, "plan": {0, "kernel|parse/floats", ""},
	}
	unseen := maps.Clone(wanted)
	var pages string
	for _, name := range []string{"history.md", "shell.md", "configuration.md", "reports.md", "migrating.md"} {
		pages += manualPage(t, name)
	}
	for _, words := range examples(t, pages) {
		if words[0] == "run" {
			words[0] = "plan"
		}
		want, ok := wanted[words[0]]
		if !ok || words[0] == "shell" && !slices.Contains(words, "-e") {
			continue
		}
		delete(unseen, words[0])
		cmd := exec.CommandContext(t.Context(), testkit.Binary(t), words...)
		if words[0] != "report" {
			cmd.Args = append(cmd.Args, "--julia", julia, "--cache-dir", testkit.CacheDir(t))
		}
		cmd.Dir = dir
		out, _ := cmd.CombinedOutput()
		if cmd.ProcessState.ExitCode() != want.code || !regexp.MustCompile(want.stdout).Match(out) {
			t.Errorf("%q ended with %v, want %+v:\n%s", words, cmd.ProcessState, want, out)
		}
	}
	if len(unseen) > 0 || savedRun(t, filepath.Join(dir, "perfgate-report")).Verdict != report.VerdictRegressed {
		t.Errorf("the manual has no example for %v, or the bisection left no regression", unseen)
	}
}
