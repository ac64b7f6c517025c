//go:build unix

package action

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func script(t *testing.T, dir, name, text string) {
	t.Helper()
	testkit.WriteFiles(t, dir, texts{name: "#!/bin/sh\n" + text + "\n"})
	check(t, os.Chmod(filepath.Join(dir, name), 0o755))
}

func TestJuliaIsInstalledUnlessTheJobHasOneThatServes(t *testing.T) {
	for name, test := range map[string]struct{ folder, version, image, install string }{
		"none":                    {"off-path", "1.11.0", "ubuntu24", "1.12"},
		"the image's":             {"usr", "1.12.5", "ubuntu24", ""},
		"the image's, too new":    {"usr", "1.13.0", "ubuntu24", "1.12"},
		"one that a step set up":  {"tools", "1.13.0", "ubuntu24", ""},
		"a self-hosted machine's": {"usr", "1.13.0", "", ""},
	} {
		dir := t.TempDir()
		script(t, dir, test.folder+"/julia", "echo julia version "+test.version)
		t.Setenv("PATH", dir+"/tools:"+dir+"/usr")
		env := texts{"GITHUB_EVENT_NAME": "push", "ImageOS": test.image, "RUNNER_TOOL_CACHE": dir + "/tools"}
		s, err := NewStep(func(name string) string { return env[name] }, t.Output(), "test")
		check(t, err)
		want(t, name, s.juliaToInstall(t.Context(), config.Default()), test.install)
	}
}

func TestDownloadedGoRunsOnlyIfItsChecksumMatches(t *testing.T) {
	dir := t.TempDir()
	script(t, dir, "served/go/bin/go", "echo the downloaded Go ran")
	check(t, exec.Command("tar", "-czf", dir+"/go.tar.gz", "-C", dir+"/served", "go").Run())
	archive, err := os.ReadFile(dir + "/go.tar.gz")
	check(t, err)
	// The runner has no Go, and its curl saves that archive under its last argument.
	script(t, dir, "bin/go", "exit 1")
	script(t, dir, "bin/curl", `for last; do :; done; cp "$RUNNER_TEMP/go.tar.gz" "$last"`)
	build := func(source string) (string, bool) {
		testkit.WriteFiles(t, dir, texts{"gate/action/binary.sh": source})
		cmd := exec.Command("bash", dir+"/gate/action/binary.sh", "build", dir+"/perfgate")
		cmd.Env = []string{"PATH=" + dir + "/bin:" + os.Getenv("PATH"), "RUNNER_TEMP=" + dir, "RUNNER_OS=Linux", "RUNNER_ARCH=X64", "PERFGATE_REF=v1"}
		out, err := cmd.CombinedOutput()
		return string(out), err == nil || strings.Contains(string(out), "Go ran")
	}
	source := readSource(t, "gate/action/binary.sh")
	log, ran := build(source)
	want(t, "an archive with another checksum ran", ran, false)
	wantIn(t, log, "checksum")
	log, _ = build(regexp.MustCompile(`[0-9a-f]{64}`).ReplaceAllString(source, fmt.Sprintf("%x", sha256.Sum256(archive))))
	wantIn(t, log, "the downloaded Go ran")
}
