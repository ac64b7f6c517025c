package testkit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/files"
)

// BenchmarkToolsUUID is the identity of that package, and of its stand-in.
const BenchmarkToolsUUID = "6e4b80f9-dd63-53aa-95a3-0cdb28fa8baf"

const offersPackage = `using Pkg
offered = any(r -> any(p -> p.name == ARGS[1], values(r.pkgs)), Pkg.Registry.reachable_registries())
print(offered)`

var offered memo[string]

// NeedPackage is [NeedRealPackage], except that on a machine with no registry
// BenchmarkTools is the stand-in in testdata.
func NeedPackage(t testing.TB, name string) {
	t.Helper()
	Julia(t)
	standsIn, err := OfferStandIn()
	if err != nil {
		t.Fatal(err)
	}
	if !standsIn || name != "BenchmarkTools" {
		NeedRealPackage(t, name)
	}
}

// NeedRealPackage skips the test unless a registry in the depot offers that Julia
// package. With PERFGATE_TEST_REQUIRE_PACKAGES=1 it fails the test instead.
func NeedRealPackage(t testing.TB, name string) {
	t.Helper()
	julia := Julia(t)
	answer := offered.get(t, name, func() (string, error) {
		if !hasRegistry() {
			return "false", nil
		}
		return output(exec.Command(julia, "--startup-file=no", "--compile=min", "-O0", "-e", offersPackage, name))
	})
	switch {
	case answer == "true":
	case packagesRequired():
		t.Fatalf("no registry in the Julia depot offers %s, and PERFGATE_TEST_REQUIRE_PACKAGES is set", name)
	default:
		t.Skipf("NOT TESTED: no registry in the Julia depot offers %s", name)
	}
}

func packagesRequired() bool { return os.Getenv("PERFGATE_TEST_REQUIRE_PACKAGES") == "1" }

// startDepots is the depot path before any test changes it. An empty entry stands for Julia's bundled depots.
var startDepots = func() []string {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(home, ".julia") + string(os.PathListSeparator)
	return filepath.SplitList(cmp.Or(os.Getenv("JULIA_DEPOT_PATH"), usual))
}()

func hasRegistry() bool {
	return slices.ContainsFunc(startDepots, func(depot string) bool {
		entries, _ := os.ReadDir(filepath.Join(depot, "registries"))
		return depot != "" && slices.ContainsFunc(entries, func(e fs.DirEntry) bool {
			return files.Exists(depot, "registries", e.Name(), "Registry.toml") || filepath.Ext(e.Name()) == ".toml"
		})
	})
}

// OfferStandIn adds a depot with the stand-in for BenchmarkTools to this process's
// JULIA_DEPOT_PATH, unless the machine has a registry, and reports whether it did.
// A package whose other tests must not see the variable change calls it in init.
var OfferStandIn = sync.OnceValues(func() (bool, error) {
	if packagesRequired() || hasRegistry() {
		return false, nil
	}
	depot, err := writeStandInDepot()
	if err != nil {
		return false, err
	}
	depots := append(slices.Clip(startDepots), depot)
	return true, os.Setenv("JULIA_DEPOT_PATH", strings.Join(depots, string(os.PathListSeparator)))
})

// StandIn returns the files of the stand-in for BenchmarkTools.
func StandIn() (map[string]string, error) {
	root, err := findRoot()
	if err != nil {
		return nil, err
	}
	tree := map[string]string{}
	for _, name := range []string{"Project.toml", "src/BenchmarkTools.jl"} {
		text, err := os.ReadFile(filepath.Join(root, "testdata", "standin", "BenchmarkTools", name))
		if err != nil {
			return nil, err
		}
		tree[name] = string(text)
	}
	return tree, nil
}

// writeStandInDepot has the package already unpacked, so that Pkg installs nothing in the user's own depot.
func writeStandInDepot() (string, error) {
	tree, err := StandIn()
	if err != nil {
		return "", err
	}
	root, _ := findRoot()
	sum := sha256.Sum256(fmt.Append(nil, tree))
	hash := sum[:20]
	depot := filepath.Join(root, ".tools", "test-depots", hex.EncodeToString(hash[:6]))
	const registry = "registries/StandIns/"
	index := filepath.Join(depot, registry, "Registry.toml")
	if files.Exists(index) {
		return depot, nil
	}
	contents := map[string]string{
		registry + "B/Package.toml":  fmt.Sprintf("name = 'BenchmarkTools'\nuuid = %q\nrepo = ''\n", BenchmarkToolsUUID),
		registry + "B/Versions.toml": fmt.Sprintf("['1.8.0']\ngit-tree-sha1 = '%x'\n", hash),
	}
	for name, text := range tree {
		contents["packages/BenchmarkTools/"+versionSlug(BenchmarkToolsUUID, hash)+"/"+name] = text
	}
	for name, text := range contents {
		if err := files.Write(filepath.Join(depot, name), []byte(text)); err != nil {
			return "", err
		}
	}
	return depot, files.Write(index, fmt.Appendf(nil,
		"name = 'StandIns'\nuuid = %q\n[packages]\n%s = { name = 'BenchmarkTools', path = 'B' }\n",
		UUID("StandIns"), BenchmarkToolsUUID))
}

// versionSlug is the name of the folder in which Julia looks for a package's files.
func versionSlug(uuid string, treeHash []byte) string {
	const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
	id, _ := hex.DecodeString(strings.ReplaceAll(uuid, "-", ""))
	slices.Reverse(id)
	sum := crc32.Checksum(append(id, treeHash...), crc32.MakeTable(crc32.Castagnoli))
	slug := make([]byte, 5)
	for i := range slug {
		slug[i], sum = digits[sum%62], sum/62
	}
	return string(slug)
}
