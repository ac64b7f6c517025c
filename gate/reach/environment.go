package reach

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// CompareSites lists what differs between two sites besides their checkouts.
func CompareSites(before, after worker.Site) (edits []Edit) {
	differs := func(what string) {
		edits = append(edits, Edit{Kind: KindEnvironment, Action: Edited, Name: what, Wide: true})
	}
	if before.Env.Julia.Exe != after.Env.Julia.Exe {
		differs("Julia")
	}
	if was, is := readEnvironment(before.Env), readEnvironment(after.Env); was == nil || !reflect.DeepEqual(was, is) {
		differs("dependencies or preferences")
	}
	if before.Target.Version != after.Target.Version {
		edits = append(edits, Edit{Kind: KindVersion, Action: Edited, Names: versionNames})
	}
	return edits
}

// versionNames are the ways in which code asks for a package's version.
var versionNames = []string{"PACKAGE_VERSION", "pkgversion"}

// readEnvironment gives the files of a prepared environment, less what the checkout itself says, or nil.
func readEnvironment(env worker.Env) map[string]any {
	var manifest struct{ Deps map[string][]map[string]any }
	if _, err := toml.DecodeFile(filepath.Join(env.Project, "Manifest.toml"), &manifest); err != nil {
		return nil
	}
	for _, entries := range manifest.Deps {
		for _, entry := range entries {
			if dir, _ := entry["path"].(string); strings.HasPrefix(dir, env.Root) {
				entry["path"] = dir[len(env.Root):]
				delete(entry, "version")
			}
		}
	}
	preferences, _ := os.ReadFile(filepath.Join(env.Project, "LocalPreferences.toml"))
	return map[string]any{"manifest": manifest.Deps, "preferences": string(preferences)}
}
