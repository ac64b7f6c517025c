// Package testkit gives tests real Julia, real Git and the built command.
package testkit

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// Julia returns the executable that PERFGATE_TEST_JULIA names, else the one on
// PATH. With neither, it skips the test.
func Julia(t testing.TB) string {
	t.Helper()
	named := os.Getenv("PERFGATE_TEST_JULIA")
	path, err := exec.LookPath(cmp.Or(named, "julia"))
	if err != nil && named != "" {
		t.Fatalf("PERFGATE_TEST_JULIA: %v", err)
	}
	if err != nil {
		t.Skip("NOT TESTED: no julia on PATH; `make test` installs one")
	}
	return path
}

// Long skips a test that takes a minute or so, unless PERFGATE_TEST_LONG is 1.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("PERFGATE_TEST_LONG") != "1" {
		t.Skip("NOT TESTED: it takes long; set PERFGATE_TEST_LONG=1")
	}
}

// Tool returns the path of a program on PATH, or skips the test.
func Tool(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("NOT TESTED: no %s on PATH", name)
	}
	return path
}

// UUID is the identity that [Package] gives a package of that name.
func UUID(name string) string {
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

// Package returns the files of a Julia package at version 0.1.0, whose module
// holds body. Each of deps is a line of [deps], such as `Random = "9a3f…"`.
func Package(name, body string, deps ...string) map[string]string {
	project := fmt.Sprintf("name = %q\nuuid = %q\nversion = \"0.1.0\"\n", name, UUID(name))
	if len(deps) > 0 {
		project += "\n[deps]\n" + strings.Join(deps, "\n") + "\n"
	}
	return map[string]string{
		"Project.toml":        project,
		"src/" + name + ".jl": fmt.Sprintf("module %s\n%s\nend\n", name, body),
	}
}
