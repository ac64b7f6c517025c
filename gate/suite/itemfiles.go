package suite

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/perfgate-jl/perfgate/gate/files"
)

const (
	itemConfigFile = "JuliaTestItems.toml"
	maxSourceBytes = 256 << 20
)

var (
	itemMacro      = regexp.MustCompile(`@test(item|module|snippet|setup)\b`)
	skippedFolders = []string{".git", ".svn", ".hg", "node_modules"}
)

// itemConfig admits files below the folder that holds it, which is depth folders below the package.
type itemConfig struct {
	depth            int
	Include, Exclude []string
}

func (c itemConfig) admits(file []string) bool {
	matches := func(glob string) bool { return matchesItemGlob(glob, path.Join(file[c.depth:]...)) }
	return (len(c.Include) == 0 || slices.ContainsFunc(c.Include, matches)) && !slices.ContainsFunc(c.Exclude, matches)
}

// itemGlob puts TestItemRunner's globs in doublestar's terms. Braces are literal
// in them, and ** crosses folders even inside a name.
var itemGlob = strings.NewReplacer("{", `\{`, "}", `\}`, "**/", "**/", "**", "{*,*/**/*}")

// matchesItemGlob follows TestItemRunner, which unlike Git does not take a
// folder's name for the files in it unless a slash follows.
func matchesItemGlob(glob, file string) bool {
	glob, folder := strings.CutSuffix(strings.ReplaceAll(glob, `\`, "/"), "/")
	if !strings.Contains(glob, "/") {
		glob = "**/" + glob
	}
	if glob = itemGlob.Replace(strings.TrimPrefix(glob, "/")); folder {
		glob += "/**/*"
	}
	return doublestar.MatchUnvalidated(glob, file)
}

func readItemConfig(root string, folder []string, entries []fs.DirEntry) (itemConfig, error) {
	config := itemConfig{depth: len(folder)}
	i := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), itemConfigFile) })
	if i < 0 {
		return config, nil
	}
	name := path.Join(path.Join(folder...), entries[i].Name())
	data, err := files.Read(filepath.Join(root, name), files.MaxSettingsBytes)
	if err == nil {
		_, err = files.DecodeTOML(name, data, &config)
	}
	return config, err
}

// isPackage tells a nested package from a mere environment, such as test/.
func isPackage(dir string) bool {
	name := readProject(dir).Name
	return name != "" && files.Exists(dir, "src", name+".jl")
}

// itemFiles lists the Julia files below root that may hold test items or their
// setups, in TestItemRunner's order: folders before files, each by name.
func itemFiles(root string, folder []string, configs []itemConfig) ([]string, error) {
	dir := filepath.Join(root, filepath.Join(folder...))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	config, err := readItemConfig(root, folder, entries)
	if err != nil {
		return nil, err
	}
	configs = append(slices.Clip(configs), config)
	var below, here []string
	for _, entry := range entries {
		name, file := entry.Name(), append(slices.Clip(folder), entry.Name())
		switch {
		case entry.IsDir() && !slices.Contains(skippedFolders, name) && !isPackage(filepath.Join(dir, name)):
			found, deeper := itemFiles(root, file, configs)
			below, err = append(below, found...), cmp.Or(err, deeper)
		case entry.IsDir() || !strings.EqualFold(filepath.Ext(name), ".jl"):
		case !slices.ContainsFunc(configs, func(c itemConfig) bool { return !c.admits(file) }):
			// A link that leads nowhere, or to a device, holds no items.
			if info, _ := os.Stat(filepath.Join(dir, name)); info == nil || !info.Mode().IsRegular() {
				continue
			}
			text, unread := files.Read(filepath.Join(dir, name), maxSourceBytes)
			if err = cmp.Or(err, unread); itemMacro.Match(text) {
				here = append(here, path.Join(file...))
			}
		}
	}
	return append(below, here...), err
}
