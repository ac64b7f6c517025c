package suite

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"

	"github.com/perfgate-jl/perfgate/gate/files"
)

const itemConfigFile = "JuliaTestItems.toml"

var (
	itemMacro      = regexp.MustCompile(`@test(item|module|snippet|setup)\b`)
	skippedFolders = []string{".git", ".svn", ".hg", "node_modules"}
)

// itemConfig admits files below the folder that holds it.
type itemConfig struct {
	include, exclude gitignore.Matcher
}

func (c itemConfig) admits(file []string) bool {
	return (c.include == nil || c.include.Match(file, false)) && (c.exclude == nil || !c.exclude.Match(file, false))
}

func readItemConfig(root string, folder []string) (itemConfig, error) {
	name := path.Join(path.Join(folder...), itemConfigFile)
	text, err := files.ReadText(filepath.Join(root, name), files.MaxSettingsBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return itemConfig{}, nil
	}
	var globs struct{ Include, Exclude []string }
	if err == nil {
		_, err = files.DecodeTOML(name, text, &globs)
	}
	if err != nil {
		return itemConfig{}, err
	}
	matcher := func(globs []string) gitignore.Matcher {
		if len(globs) == 0 {
			return nil
		}
		patterns := make([]gitignore.Pattern, len(globs))
		for i, glob := range globs {
			patterns[i] = gitignore.ParsePattern(strings.TrimPrefix(glob, "./"), folder)
		}
		return gitignore.NewMatcher(patterns)
	}
	return itemConfig{include: matcher(globs.Include), exclude: matcher(globs.Exclude)}, nil
}

// isPackage tells a nested package from a mere environment, such as test/.
func isPackage(dir string) bool {
	for _, name := range []string{"JuliaProject.toml", "Project.toml"} {
		var project struct{ Name string }
		if text, err := files.Read(filepath.Join(dir, name), files.MaxSettingsBytes); err == nil {
			_, err = files.DecodeTOML(name, text, &project)
			return err == nil && project.Name != "" && files.Exists(dir, "src", project.Name+".jl")
		}
	}
	return false
}

// itemFiles lists the Julia files below root that may hold test items or their
// setups, in TestItemRunner's order: folders before files, each by name.
func itemFiles(root string, folder []string, configs []itemConfig) ([]string, error) {
	dir := filepath.Join(root, filepath.Join(folder...))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	config, err := readItemConfig(root, folder)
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
			// A link that leads nowhere holds no items.
			if text, _ := os.ReadFile(filepath.Join(dir, name)); itemMacro.Match(text) {
				here = append(here, path.Join(file...))
			}
		}
	}
	return append(below, here...), err
}
