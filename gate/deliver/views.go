package deliver

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/page"
)

// The files of a report folder.
const (
	JSONFile     = "report.json"
	MarkdownFile = "report.md"
	HTMLFile     = "report.html"
	JUnitFile    = "junit.xml"
	csvFile      = "report.csv"
	notebookFile = "notebook.jl"

	plotsDir    = "plots"
	profilesDir = "profiles"
	logsDir     = "logs"
)

var fixedNames = []string{JSONFile, MarkdownFile, HTMLFile, JUnitFile, csvFile, notebookFile}

// isView reports whether a file is rendered from a run's evidence, as a diagnosis in the same folder is not.
func isView(name string) bool {
	return strings.Contains(name, "/") || name != JSONFile && slices.Contains(fixedNames, name)
}

// Paths lists the files and folders that a report takes up in dir, which may hold others too.
func Paths(dir string) []string {
	var paths []string
	for _, name := range slices.Concat(fixedNames, []string{plotsDir, profilesDir, logsDir}) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

func encode(r *report.Report) ([]byte, error) {
	var data bytes.Buffer
	err := r.Encode(&data)
	return data.Bytes(), err
}

// views renders all files but the evidence, by name. One that fails does not
// stop the others.
func views(r *report.Report) (map[string][]byte, error) {
	all := map[string][]byte{
		MarkdownFile: render.Markdown(r),
		JUnitFile:    render.JUnit(r),
		csvFile:      render.CSV(r),
		notebookFile: render.Notebook(r),
	}
	for _, plot := range render.Plots(r) {
		name := plot.Name
		if plot.Dark {
			name += "-dark"
		}
		all[plotsDir+"/"+name+".svg"] = plot.SVG
	}
	workloads := r.WorkloadsByID()
	for i := range r.Profiles {
		profile := &r.Profiles[i]
		workload := profile.WorkloadID
		if w := workloads[workload]; w != nil {
			workload = w.Name
		}
		name := fmt.Sprintf("%d-%s-%s-%s.pb.gz", i+1, slug(workload), slug(profile.Target), slug(string(profile.Kind)))
		all[profilesDir+"/"+name] = render.Pprof(profile)
	}
	html, err := page.Report(r)
	if err == nil {
		all[HTMLFile] = html
	}
	return all, err
}

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

// slug shortens text to a part of a file name that every system allows.
func slug(text string) string {
	text = unsafeInName.ReplaceAllString(text, "-")
	return strings.Trim(text[:min(len(text), 60)], "-.")
}
