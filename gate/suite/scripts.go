package suite

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// usualScript is where PkgBenchmark and AirspeedVelocity look for a suite.
const usualScript = "benchmark/benchmarks.jl"

var (
	scriptFolders = []string{"benchmark", "benchmarks", "bench", "perf"}
	// scriptNames are in order of preference, since the later ones often only run the first.
	scriptNames    = []string{"benchmarks.jl", "runbenchmarks.jl", "run_benchmarks.jl", "benchmark.jl"}
	makesGroup     = regexp.MustCompile(`\bBenchmarkGroup\b|@benchmarkable\b|\bSUITE\b`)
	makesBenchmark = regexp.MustCompile(`@benchmarkable\b`)
	timesOnTheSpot = regexp.MustCompile(`@(b|be|btime|benchmark|belapsed|time|elapsed)\b`)
	includes       = regexp.MustCompile(`\binclude\(`)
)

// ErrNoScript is wrapped by the error for a script that is named and is not there.
var ErrNoScript = errors.New("does not exist")

func findBenchmarks(dir string, options Options) (*Format, error) {
	switch {
	case options.Script != "" && !files.Exists(within(dir, options.Script)):
		return nil, fmt.Errorf("the script %s %w", options.Script, ErrNoScript)
	case options.Script != "":
		return benchmarkFormat(dir, options.Script, options), nil
	case files.Exists(dir, usualScript) && !onlyPrintsTimes(filepath.Join(dir, usualScript)):
		return benchmarkFormat(dir, usualScript, options), nil
	}
	found := likelyScripts(dir, options.Root)
	if len(found) == 0 {
		return unnamedScript(dir), nil
	}
	fit := slices.DeleteFunc(slices.Clone(found), func(script string) bool {
		return !folderMentions(filepath.Join(dir, path.Dir(script)), makesGroup)
	})
	format := &Format{Name: "benchmark", Entry: found[0], Kind: report.KindBenchmark}
	switch len(fit) {
	case 0:
		format.Unfit = fmt.Sprintf("perfgate did not measure %s, since it found no BenchmarkGroup there.",
			strings.Join(found, " or "))
	case 1:
		format = benchmarkFormat(dir, fit[0], options)
	default:
		format.Unfit = fmt.Sprintf("perfgate did not choose among %s; name one with the setting script.",
			strings.Join(fit, " and "))
	}
	format.Guessed = true
	return format, nil
}

// unnamedScript stands for benchmarks that lie in a usual folder under no usual name. It is nil if there are none.
func unnamedScript(dir string) *Format {
	for _, folder := range scriptFolders {
		if folderMentions(filepath.Join(dir, folder), makesBenchmark) {
			return &Format{Name: "benchmark", Entry: folder, Kind: report.KindBenchmark, Guessed: true, Unfit: fmt.Sprintf(
				"perfgate did not measure the benchmarks in %s/; name their script with the setting script.", folder)}
		}
	}
	return nil
}

// onlyPrintsTimes reports whether a script does its own timing, and has no way to come by a group.
func onlyPrintsTimes(script string) bool {
	return fileMentions(script, timesOnTheSpot) && !fileMentions(script, includes) &&
		!folderMentions(filepath.Dir(script), makesGroup)
}

func benchmarkFormat(dir, script string, options Options) *Format {
	format := &Format{
		Name: "benchmark", Entry: script, Kind: report.KindBenchmark, Dirs: scriptFiles(dir, script),
		Project: options.Project, Supply: []string{"BenchmarkTools"}, List: benchmarkScript(script).list,
	}
	if folder := path.Dir(filepath.ToSlash(script)); filepath.Clean(within(dir, folder)) != filepath.Clean(dir) {
		format.Project = cmp.Or(options.Project, folder)
	}
	return format
}

// scriptFiles are what every side takes from the candidate's checkout: a usual folder whole, and of any
// other, which may hold source too, only the script and its project. The rest it finds among the inputs.
func scriptFiles(dir, script string) []string {
	if filepath.IsAbs(script) {
		return nil
	}
	parts := strings.Split(script, "/")
	for i, part := range parts {
		if slices.Contains(Dirs, part) || slices.Contains(scriptFolders, part) {
			return []string{path.Join(parts[:i+1]...)}
		}
	}
	folder := path.Dir(script)
	if project := projectFile(within(dir, folder)); project != "" && !isPackage(within(dir, folder)) {
		return []string{script, path.Join(folder, filepath.Base(project))}
	}
	return []string{script}
}

// likelyScripts lists those in the usual folders of the package. If it has none, they are those
// of the nearest folder above it that has any which name it, short of root and of another package.
func likelyScripts(dir, root string) []string {
	found := scriptsIn(dir, ".")
	named := regexp.MustCompile(`\b` + regexp.QuoteMeta(readProject(dir).Name) + `\b`)
	for above := ".."; len(found) == 0 && root != ""; above = path.Join(above, "..") {
		folder := filepath.Join(dir, above)
		fromRoot, err := filepath.Rel(root, folder)
		if err != nil || !filepath.IsLocal(fromRoot) || isPackage(folder) || folder == filepath.Dir(folder) {
			break
		}
		found = slices.DeleteFunc(scriptsIn(dir, above), func(script string) bool {
			return !folderMentions(filepath.Join(dir, path.Dir(script)), named)
		})
	}
	return found
}

// scriptsIn has at most one script for each of the usual folders in base, which is relative to dir.
func scriptsIn(dir, base string) (found []string) {
	for _, folder := range scriptFolders {
		var scripts []string
		for _, name := range scriptNames {
			if script := path.Join(base, folder, name); files.Exists(dir, script) {
				scripts = append(scripts, script)
			}
		}
		mayHaveGroup := func(script string) bool {
			return fileMentions(within(dir, script), makesGroup) || fileMentions(within(dir, script), includes)
		}
		if len(scripts) > 0 {
			found = append(found, scripts[max(slices.IndexFunc(scripts, mayHaveGroup), 0)])
		}
	}
	return found
}

// folderMentions reports whether any Julia file in or below a folder matches.
func folderMentions(folder string, pattern *regexp.Regexp) (found bool) {
	// The separator makes the walk follow a folder that is a link.
	_ = filepath.WalkDir(folder+string(filepath.Separator), func(file string, _ fs.DirEntry, _ error) error {
		if found = filepath.Ext(file) == ".jl" && fileMentions(file, pattern); found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}

func fileMentions(file string, pattern *regexp.Regexp) bool {
	text, err := files.ReadText(file, files.MaxSettingsBytes)
	return err == nil && pattern.Match(text)
}
