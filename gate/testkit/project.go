package testkit

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// startDir is the tested package's folder, taken before any test changes it.
var startDir, _ = os.Getwd()

// Root returns the top folder of perfgate's own source.
func Root(t testing.TB) string {
	t.Helper()
	root, err := findRoot()
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func findRoot() (string, error) {
	for dir := startDir; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", fmt.Errorf("no go.mod above %s", startDir)
}

// CacheDir returns a folder for perfgate's cache that all tests share, from
// one run of them to the next.
func CacheDir(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(Root(t), ".tools", "test-cache")
	if err := os.MkdirAll(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	return dir
}

// NodeModules returns the folder of the npm packages that `make test` installs,
// or skips the test.
func NodeModules(t testing.TB) string {
	t.Helper()
	Tool(t, "node")
	dir := filepath.Join(Root(t), ".ci", "node", "node_modules")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("NOT TESTED: no .ci/node/node_modules; `make test` installs it")
	}
	return dir
}

var binaries memo[string]

// Binary builds the perfgate command once and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	root := Root(t)
	return binaries.get(t, root, func() (string, error) {
		// Each tested package has its own copy, so none is replaced while it runs.
		path := filepath.Join(root, ".tools", "test-bin", strings.TrimPrefix(startDir, root), "perfgate")
		if runtime.GOOS == "windows" {
			path += ".exe"
		}
		cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/perfgate")
		cmd.Dir, cmd.Env = root, startEnv
		_, err := output(cmd)
		return path, err
	})
}

// startEnv keeps Go's caches in reach of a test that changes HOME.
var startEnv = os.Environ()

// memo computes each key's value once for all tests.
type memo[V any] struct{ values sync.Map }

func (m *memo[V]) get(t testing.TB, key string, compute func() (V, error)) V {
	t.Helper()
	once, _ := m.values.LoadOrStore(key, sync.OnceValues(compute))
	value, err := once.(func() (V, error))()
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(out)), nil
}
