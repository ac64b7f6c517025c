package suite

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
)

const runtestsFile = "test/runtests.jl"

var (
	reTestItems    = regexp.MustCompile(`(?m)^[^#\n]*\bReTestItems\b`)
	testItemRunner = regexp.MustCompile(`(?m)^[^#\n]*\bTestItemRunner\b`)
	reTestItemFile = regexp.MustCompile(`[_-]test(setup)?s?\.jl$`)
	runsItems      = regexp.MustCompile(`@run_package_tests|\brun_?tests\(`)
	fillsSuite     = regexp.MustCompile(`@benchmarkable\b|\bSUITE\b`)

	longStringOrComment = regexp.MustCompile(`(?s)""".*?"""|#=.*?=#`)
	itemDeclaration     = regexp.MustCompile(`(?m)^[^#"\n]*@testitem[\s(]+"`)
)

// declaresItem tells a file with an item from one that only speaks of them, without Julia's parser.
func declaresItem(file string) bool {
	text, _ := files.ReadText(file, maxSourceBytes)
	return itemDeclaration.Match(longStringOrComment.ReplaceAll(text, []byte(`""`)))
}

// usesReTestItems reports whether that package, and not TestItemRunner, runs the package's items.
func usesReTestItems(dir string) bool {
	runtests := filepath.Join(dir, runtestsFile)
	return fileMentions(runtests, reTestItems) && !fileMentions(runtests, testItemRunner)
}

// testItemFiles are the [itemFiles] that the package's own runner reads, less those that belong to a benchmark script.
func testItemFiles(dir string) ([]string, error) {
	found, err := itemFiles(dir, nil, nil)
	strict := usesReTestItems(dir)
	return slices.DeleteFunc(found, func(file string) bool {
		return strict && !reTestItemsReads(dir, file) || onlyFillsSuite(dir, file)
	}), err
}

// reTestItemsReads follows that package: it goes by a file's name, and keeps out of
// what is hidden and of any project but the package's and its tests'.
func reTestItemsReads(dir, file string) bool {
	for folder := path.Dir(file); folder != "." && folder != "test"; folder = path.Dir(folder) {
		if projectFile(filepath.Join(dir, folder)) != "" {
			return false
		}
	}
	return reTestItemFile.MatchString(file) && !strings.Contains("/"+file, "/.")
}

// onlyFillsSuite reports whether a file's items are there for a benchmark script to run.
func onlyFillsSuite(dir, file string) bool {
	folder, _, _ := strings.Cut(file, "/")
	if !slices.Contains(scriptFolders, folder) {
		return false
	}
	return fileMentions(filepath.Join(dir, file), fillsSuite) || slices.ContainsFunc(scriptNames, func(name string) bool {
		return fileMentions(filepath.Join(dir, folder, name), runsItems)
	})
}
