//go:build linux

package action

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// smallSource is a repository with the project's scripts and modules, and a command that is quick to build.
func smallSource(t *testing.T) *testkit.Repo {
	repo := testkit.NewRepo(t)
	for _, name := range []string{
		"go.mod", "go.sum", "LICENSE", "README.md", "render/page/third_party/uplot/LICENSE",
		"gate/action/binary.sh", ".github/archives.sh", ".github/release.sh",
	} {
		repo.Write(texts{name: readSource(t, name)})
		check(t, os.Chmod(filepath.Join(repo.Dir, name), 0o755))
	}
	repo.Write(texts{"targets/empty": "", "cmd/perfgate/main.go": `package main
import _ "github.com/BurntSushi/toml"
var version string
func main() { print(version) }`})
	repo.Commit("Source")
	repo.Git("config", "user.name", "test")
	repo.Git("config", "user.email", "test@example.invalid")
	return repo
}

func TestAReleasedRefRunsItsOwnBinaryOrElseIsBuilt(t *testing.T) {
	t.Parallel()
	repo, archives := smallSource(t), t.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(archives)))
	defer server.Close()
	shell := func(env []string, args ...string) string {
		t.Helper()
		cmd := exec.CommandContext(t.Context(), args[0], args[1:]...)
		cmd.Dir, cmd.Env = repo.Dir, append(os.Environ(), env...)
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", args, err, out)
		}
		return string(out)
	}
	// locate returns the binary's path, or "" if the Action is to build it.
	locate := func(arch string) (path, log string) {
		temp := t.TempDir()
		log = shell([]string{
			"RUNNER_OS=Linux", "RUNNER_ARCH=" + arch, "RUNNER_TEMP=" + temp, "GITHUB_OUTPUT=" + temp + "/outputs",
			"PERFGATE_BINARY=", "PERFGATE_REF=a-commit",
		}, "bash", "gate/action/binary.sh", "locate")
		outputs, err := os.ReadFile(temp + "/outputs")
		check(t, err)
		found := regexp.MustCompile(`path=(.*)\nkey=(.*)`).FindStringSubmatch(string(outputs))
		if found[2] == "" {
			return found[1], log
		}
		_, err = os.Stat(found[1])
		want(t, "a binary that was not verified is absent", os.IsNotExist(err), true)
		return "", log
	}
	arch := strings.ToUpper(strings.Replace(runtime.GOARCH, "amd64", "x64", 1))
	isBuilt := func(when, arch string) string {
		t.Helper()
		path, log := locate(arch)
		want(t, "the downloaded binary "+when, path, "")
		return log
	}
	isBuilt("before a release", arch)

	shell(nil, ".github/release.sh", "v1.0.0", archives, server.URL, "linux/"+runtime.GOARCH)
	want(t, "the tag's commit", repo.Git("diff", "--name-only", "main", "v1.0.0"), ".github/release.txt")
	path, log := locate(arch)
	want(t, "the log", log, "")
	want(t, "the binary's version", shell(nil, path), "v1.0.0")
	archive := filepath.Join(archives, "perfgate-v1.0.0-linux-"+runtime.GOARCH+".tar.gz")
	wantIn(t, shell(nil, "tar", "-tzf", archive),
		"third-party/go/LICENSE", "third-party/github.com/BurntSushi/toml/COPYING", "third-party/uplot/LICENSE")

	isBuilt("on another platform", "ARM")
	repo.Write(texts{"targets/empty": "edited"})
	isBuilt("once the source is edited", arch)
	repo.Git("checkout", "--", ".")
	shell(nil, "sh", "-c", `echo >>"$0"`, archive)
	wantIn(t, isBuilt("once the archive is replaced", arch), "checksum", "::warning::")
	check(t, os.Remove(archive))
	wantIn(t, isBuilt("once the archive is gone", arch), "::warning::")
}
