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

func TestJuliaIsInstalledUnlessTheJobHasOne(t *testing.T) {
	for name, test := range map[string]struct{ folder, version, install string }{
		"none":                        {"off-path", "1.11.0", "1.13"},
		"an old one":                  {"bin", "1.10.4", ""},
		"a newer one that was chosen": {"bin", "1.99.0", ""},
	} {
		dir := t.TempDir()
		script(t, dir, test.folder+"/julia", "echo julia version "+test.version)
		t.Setenv("PATH", dir+"/bin")
		env := texts{"GITHUB_EVENT_NAME": "push", "RUNNER_ENVIRONMENT": "github-hosted"}
		s, err := NewStep(func(name string) string { return env[name] }, t.Output(), "test")
		check(t, err)
		want(t, name, s.juliaToInstall(t.Context(), config.Default()), test.install)
	}
	for home, images := range map[string]bool{
		"/usr/local/julia1.99.0": true, `C:\Julia`: true,
		"/usr/local/julia": false, "/opt/hostedtoolcache/julia/1.99.0/x64": false,
	} {
		want(t, home+" is the image's", belongsToImage(home, "1.99.0"), images)
	}
}

func TestTheNewestGoBuilds(t *testing.T) {
	dir := t.TempDir()
	for folder, version := range map[string]string{"bin": "1.24.13", "go/a/x64/bin": "1.26.10", "go/b/x64/bin": "1.26.6"} {
		script(t, dir, folder+"/go", "echo go version go"+version)
	}
	cmd := exec.Command("bash", testkit.Root(t)+"/gate/action/binary.sh", "build", dir+"/perfgate")
	cmd.Env = []string{"PATH=" + dir + "/bin:" + os.Getenv("PATH"), "RUNNER_TOOL_CACHE=" + dir, "PERFGATE_REF=v1"}
	out, err := cmd.CombinedOutput()
	check(t, err)
	want(t, "the Go that ran", string(out), "go version go1.26.10\n")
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
