package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/perfgate-jl/perfgate/gate/scaffold"
	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

// isolatedVariable marks the copy of the test that runs in the namespace, and names the built command.
const isolatedVariable = "PERFGATE_TEST_ISOLATED"

// TestUnderAct runs action.yml with real act and real Julia. act reaches for
// the network whenever it starts, so the test runs itself again in a namespace
// that has only a loopback interface.
func TestUnderAct(t *testing.T) {
	if binary := os.Getenv(isolatedVariable); binary != "" {
		bringUpLoopback(t)
		t.Run("slow, then fixed", func(t *testing.T) { slowThenFixed(t, binary) })
		t.Run("history", func(t *testing.T) { keptUnderAct(t, binary) })
		t.Run("dry run", dryRun)
		return
	}
	t.Parallel()
	testkit.Tool(t, "act")
	testkit.Julia(t)
	testkit.NodeModules(t)
	inner := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestUnderAct$", "-test.v")
	inner.Env = append(os.Environ(), isolatedVariable+"="+testkit.Binary(t))
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := inner.CombinedOutput()
	if _, ran := errors.AsType[*exec.ExitError](err); err != nil && !ran || strings.Contains(string(out), "--- SKIP") {
		t.Skipf("NOT TESTED: no network namespace for act: %v\n%s", err, out)
	}
	if err != nil || !strings.Contains(string(out), "--- PASS: TestUnderAct/dry_run") {
		t.Errorf("the run in the namespace did not pass: %v", err)
	}
	t.Logf("%s", out)
}

func bringUpLoopback(t *testing.T) {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	check(t, err)
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	check(t, err)
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		t.Skip(err)
	}
	interfaces, err := net.Interfaces()
	check(t, err)
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			t.Fatalf("the interface %s leads out of the namespace", i.Name)
		}
	}
}

// The workload fails if the measuring step, which is the worker's parent or
// the parent of its guard, was given one of the test's credentials.
const spinCase = `using Demo

function step_environment()
    pid = getpid()
    for _ in 1:2
        pid = match(r"PPid:\s*(\d+)", read("/proc/$pid/status", String))[1]
        occursin("action\0measure", read("/proc/$pid/cmdline", String)) && return read("/proc/$pid/environ", String)
    end
    error("the measuring step is not this worker's parent")
end

function make_case(_)
    occursin(r"token-that-|the-advisors-key", step_environment()) && error("a credential is in reach")
    return (prepare = () -> 1.5, operation = Demo.spin, verify = (_, x) -> isfinite(x))
end
`

func spinning(turns int) texts {
	return testkit.Package("Demo", fmt.Sprintf("function spin(x)\n    for _ in 1:%d x = sin(x) + 0.5 end\n    return x\nend", turns))
}

// rehearsal runs workflows with act against a world.
type rehearsal struct {
	*world
	home, source, caches string
}

func newRehearsal(t *testing.T) *rehearsal {
	h := &rehearsal{newWorld(t), t.TempDir(), t.TempDir(), t.TempDir()}
	h.commit("main", spinning(1000))
	h.commit("main", texts{
		"perf/cases.jl":              spinCase,
		"perf/scenarios.toml":        "schema_version = \"perfchecker-scenario-catalog/1\"\nroot = \"..\"\n[[scenarios]]\nid = \"spin\"\nsource = \"cases.jl\"\n",
		".github/workflows/gate.yml": readSource(t, "testdata/workflows/gate.yml"),
	})
	check(t, scaffold.Init(scaffold.Options{Repo: h.origin.Dir, Uses: scaffold.Placeholder}, io.Discard))
	h.commit("main", nil)
	// act copies a local action's whole folder, and the project's holds tools too.
	for _, name := range []string{"action.yml", "go.mod", "go.sum"} {
		testkit.WriteFiles(t, h.source, texts{name: readSource(t, name)})
	}
	for _, name := range []string{"cmd", "gate", "render", "targets"} {
		check(t, os.CopyFS(filepath.Join(h.source, name), os.DirFS(filepath.Join(testkit.Root(t), name))))
	}
	return h
}

// act runs a workflow in dir, and returns its log and whether the job passed.
func (h *rehearsal) act(dir string, args ...string) (string, bool) {
	t := h.t
	cmd := exec.CommandContext(t.Context(), testkit.Tool(t, "act"), append(args,
		"--action-offline-mode", "--container-daemon-socket", "-", "--no-cache-server",
		"--env", "GITHUB_API_URL="+h.server.APIURL(), "--env", "GITHUB_SERVER_URL="+h.server.URL, "--env", "GITHUB_REPOSITORY="+githubtest.Repository,
	)...)
	// The manual says which stand-in serves for which nested action.
	clone := strings.NewReplacer(`"$CLONE"`, h.source, "$CLONE", testkit.Root(t), `"`, "")
	flags := regexp.MustCompile(`(--local-repository) (\S+)`)
	for _, flag := range flags.FindAllStringSubmatch(readSource(t, "docs/action.md"), -1) {
		cmd.Args = append(cmd.Args, flag[1], clone.Replace(flag[2]))
	}
	julia, err := filepath.EvalSymlinks(testkit.Julia(t))
	check(t, err)
	// On the host, act hands its whole environment to the steps.
	cmd.Dir, cmd.Env = dir, append(goCaches(t), "HOME="+h.home, "PATH="+filepath.Dir(julia)+":"+os.Getenv("PATH"), "ACT_DISABLE_VERSION_CHECK=1",
		"PERFGATE_CACHE_DIR="+testkit.CacheDir(t))
	out, err := cmd.CombinedOutput()
	return string(out), err == nil
}

func goCaches(t *testing.T) (env []string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		out, err := exec.Command("go", "env", name).Output()
		check(t, err)
		env = append(env, name+"="+strings.TrimSpace(string(out)))
	}
	return env
}

// gate runs testdata/workflows/gate.yml on a depth-1 clone of the pull request's test merge.
func (h *rehearsal) gate(r *run, binary, token string, passes bool, verdict string) (log, results string) {
	h.t.Helper()
	results = h.t.TempDir()
	log, passed := h.act(r.checkout().Dir, "pull_request", "-W", ".github/workflows/gate.yml", "-P", "ubuntu-latest=-self-hosted",
		"-e", r.env["GITHUB_EVENT_PATH"], "-s", "GITHUB_TOKEN="+token, "-s", "ADVISOR_KEY=the-advisors-key",
		"--var", "BINARY="+binary, "--env", "RESULTS="+results, "--env", "CACHES="+h.caches,
		"--env", "GITHUB_RUN_ID="+r.env["GITHUB_RUN_ID"])
	var outputs texts
	data, _ := os.ReadFile(filepath.Join(results, "outputs.json"))
	if _ = json.Unmarshal(data, &outputs); passed != passes || outputs["verdict"] != verdict {
		h.t.Fatalf("passed: %v, outputs: %v, want %s\n%s", passed, outputs, verdict, log)
	}
	return log, results
}

func slowThenFixed(t *testing.T, binary string) {
	h := newRehearsal(t)
	// As on GitHub's own runners, so that the caches are used.
	script(t, h.home, "perfgate", fmt.Sprintf(`exec env -u ACT RUNNER_ENVIRONMENT=github-hosted %q "$@"`, binary))
	binary = filepath.Join(h.home, "perfgate")
	h.commit("topic", spinning(8000))
	log, _ := h.gate(h.pullEvent("synchronize"), binary, githubtest.ReadOnlyToken, false, "regressed")
	want(t, "writes with a read-only token", len(h.server.Writes), 0)
	wantIn(t, log, "only in the job summary", "**Regressed: `spin`")

	log, results := h.gate(h.pullEvent("synchronize"), binary, githubtest.Token, false, "regressed")
	wantIn(t, h.comment(), "**Regressed: `spin`", "<picture>", "/artifacts/perfgate-report")
	wantIn(t, log, "::error file=perf/")
	data, err := os.ReadFile(filepath.Join(results, "perfgate-report", "report.json"))
	check(t, err)
	testkit.ValidateReport(t, data)
	plots, _ := filepath.Glob(filepath.Join(results, "perfgate-report", "plots", "*.svg"))
	want(t, "plots in the artifact", len(plots), 2)

	h.gate(h.addLabel(acceptLabel), binary, githubtest.Token, true, "accepted")
	wantIn(t, h.comment(), "measured by an earlier run")
	keys, err := os.ReadFile(filepath.Join(h.caches, "keys"))
	check(t, err)
	for kind, saves := range map[string]int{"measurement": 3, "depot": 1, "targets": 1} {
		want(t, "saves of the "+kind, strings.Count(string(keys), "perfgate-"+kind), saves)
	}

	id := h.server.Comments[0].ID
	h.commit("topic", spinning(999))
	h.gate(h.pullEvent("synchronize"), binary, githubtest.Token, true, "pass")
	wantIn(t, h.comment(), "**Passed")
	want(t, "the comment's ID", h.server.Comments[0].ID, id)
}

// dryRun runs the manual's command on the workflow that init wrote, with an
// edit that is not committed. The Action builds its own binary.
func dryRun(t *testing.T) {
	h := newRehearsal(t)
	h.origin.Write(spinning(8000))
	command := regexp.MustCompile(`(?m)^act (.*)$`).FindStringSubmatch(strings.ReplaceAll(readSource(t, "docs/action.md"), "\\\n", ""))
	args := strings.Fields(strings.NewReplacer(`"`, "", "$PWD", h.origin.Dir).Replace(command[1]))
	log, passed := h.act(h.origin.Dir, append(args, "-s", "GITHUB_TOKEN="+githubtest.Token)...)
	want(t, "passed", passed, false)
	wantIn(t, log, "The comment would be", "**Regressed: `spin`", "```mermaid")
	want(t, "writes", len(h.server.Writes), 0)
	if _, err := os.Stat(filepath.Join(h.origin.Dir, "perfgate-report", "report.html")); err != nil {
		t.Errorf("%v\n%s", err, log)
	}
}

// keptUnderAct runs the job that keeps history, from the workflow that init writes. It needs no Julia.
func keptUnderAct(t *testing.T, binary string) {
	h := newRehearsal(t)
	check(t, scaffold.Init(scaffold.Options{Repo: h.origin.Dir, Uses: scaffold.Placeholder, History: true}, io.Discard))
	const file = ".github/workflows/perfgate-history.yml"
	workflow, err := os.ReadFile(filepath.Join(h.origin.Dir, file))
	check(t, err)
	h.commit("main", texts{file: strings.NewReplacer(
		"    needs: measure\n", "",
		"mode: history", "mode: history\n          dry-run: false\n          binary: "+binary,
	).Replace(string(workflow))})
	push := h.land()
	h.measurePush(push, ratios{"spin": 2}, nil)
	log, passed := h.act(push.checkout().Dir, "push", "-W", file, "-j", "keep", "-P", "ubuntu-latest=-self-hosted",
		"-e", push.env["GITHUB_EVENT_PATH"],
		"-s", "GITHUB_TOKEN="+githubtest.Token, "--env", "GITHUB_REF=refs/heads/main")
	if !passed || len(h.keptHistory().Steps) != 1 {
		t.Errorf("the push was not kept:\n%s", log)
	}
}
