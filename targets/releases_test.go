package targets_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
	"github.com/perfgate-jl/perfgate/targets"
)

func (s store) releases() []string {
	var versions []string
	for _, release := range must(s.Releases(s.t.Context()))(s.t) {
		versions = append(versions, release.Version)
	}
	return versions
}

func TestReleasesFromTags(t *testing.T) {
	newDepot(t)
	repo := demo(t)
	commits := tree{}
	for _, tag := range []string{"v1.10.0", "1.2.0", "v1.9.0+10", "v1.9.0+2", "v2.0.0-rc1", "Other-v3.0.0", "nightly"} {
		commits[tag] = commit(repo, tag)
		repo.Tag(tag)
	}
	s := readOnly(t, repo)
	equal(t, "releases", s.releases(), []string{"1.2.0", "1.9.0+2", "1.9.0+10", "1.10.0"})
	for name, tag := range (tree{"latest-release": "v1.10.0", "1.10.0": "v1.10.0", "v1.2.0": "1.2.0", "v2.0.0-rc1": "v2.0.0-rc1"}) {
		equal(t, name, s.resolve(name).Commit, commits[tag])
	}
}

func TestReleasesOfASubfolder(t *testing.T) {
	newDepot(t)
	repo := testkit.NewRepo(t)
	release := func(tag, version string) string {
		repo.Write(below("lib/Sub", versioned(testkit.Package("Sub", ""), version)))
		defer repo.Tag(tag)
		return commit(repo, tag)
	}
	options := targets.Options{Repo: filepath.Join(repo.Dir, "lib", "Sub")}
	release("v1.0.0", "1.0.0")
	release("v1.1.0", "1.0.0")
	equal(t, "shared tags", open(t, options).releases(), []string{"1.0.0"})
	own := release("Sub-v1.1.0", "1.1.0")
	s := open(t, options)
	equal(t, "own tags", s.releases(), []string{"1.1.0"})
	equal(t, "declared version", s.Version(t.Context(), s.resolve("HEAD~1")), "1.0.0")
	equal(t, "v1.1.0", s.resolve("v1.1.0").Commit, own)
}

func TestReleasesFromARegistry(t *testing.T) {
	d := newDepot(t)
	for _, version := range []string{"1.0.0", "1.1.0", "1.2.0", "1.3.0"} {
		d.publish("Demo", version)
	}
	d.add("Demo/Versions.toml", "yanked = true\n")
	upstream := d.repos["Demo"]
	upstream.Git("tag", "v1.1.0", "HEAD")
	upstream.Git("tag", "v1.2.0", "HEAD~1")
	d.register("Demo", "0.9.0", upstream.Dir, "1111111111111111111111111111111111111111")
	shallow := clone(t, "--depth=1", "--no-tags", "file://"+upstream.Dir)

	s := readOnly(t, shallow)
	equal(t, "releases", s.releases(), []string{"0.9.0", "1.0.0", "1.1.0", "1.2.0"})
	equal(t, "latest", s.resolve("latest-release").Commit, upstream.Git("rev-parse", "v1.2.0"))
	equal(t, "its subject", s.resolve("latest-release").Subject, "1.2.0")
	equal(t, "untagged", s.checkout("v1.0.0").Version, "1.0.0")
	equal(t, "wrongly tagged", s.checkout("1.1.0").Version, "1.1.0")
	_, err := s.Checkout(t.Context(), s.resolve("0.9.0"), targets.Overlay{})
	mentions(t, err, "0.9.0", "1111111", "missing")

	// Pkg keeps a registry from a package server as a tarball.
	registries := filepath.Join(d.dir, "registries")
	packed := testkit.NewRepo(t)
	packed.Write(contents(t, filepath.Join(registries, "Local")))
	packed.Commit("registry")
	other := newDepot(t)
	testkit.WriteFiles(t, other.dir, tree{"registries/Local.toml": `path = "Local.tar.gz"`})
	packed.Git("archive", "--output", filepath.Join(other.dir, "registries", "Local.tar.gz"), "HEAD")
	equal(t, "releases in a tarball", readOnly(t, shallow).releases(), s.releases())

	// From Julia 1.13 on, it is compressed with zstd.
	tarball := filepath.Join(other.dir, "registries", "Local.tar")
	check(t, os.Remove(tarball+".gz"))
	packed.Git("archive", "--output", tarball, "HEAD")
	check(t, exec.Command(testkit.Tool(t, "zstd"), "--quiet", "--rm", tarball).Run())
	equal(t, "releases in a zstd tarball", readOnly(t, shallow).releases(), s.releases())
}
