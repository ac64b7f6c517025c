// Package scaffold writes the files with which a package starts to use perfgate.
package scaffold

import (
	"bytes"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"text/template"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
)

// Placeholder stands for the Action's address when none is given.
const Placeholder = "OWNER/perfgate@REF"

//go:embed templates
var templateFiles embed.FS

// Workflows have their own use for braces.
var templates = template.Must(template.New("").Delims("<%", "%>").Funcs(template.FuncMap{"json": quote}).ParseFS(templateFiles, "templates/*"))

// quote writes a string for JSON or YAML.
func quote(text string) (string, error) {
	data, err := json.Marshal(text)
	return string(data), err
}

// Options say what to write.
type Options struct {
	// Repo is the package's folder.
	Repo string
	// Uses is the Action's address, as a workflow's "uses" takes it.
	Uses string
	// VSCode adds tasks for Visual Studio Code.
	VSCode bool
	// History adds the workflow that keeps the results of pushes.
	History bool
}

var actionAddress = regexp.MustCompile(`^(\./[\w./-]*|[\w.-]+/[\w./-]+@[\w./+-]+)$`)

// layout is what the templates are told.
type layout struct {
	project
	Uses string
	// Workflow names the workflow, its file and its job. Each package of a repository has its own.
	Workflow string
	// History is true when pushes have a workflow of their own.
	History bool
}

// Init writes each file that is missing, and says in log what it did. It
// changes no file that exists.
func Init(options Options, log io.Writer) error {
	if !actionAddress.MatchString(options.Uses) {
		return fmt.Errorf("--uses: %q is not an action's address, such as acme/perfgate@v1", options.Uses)
	}
	p, err := findProject(options.Repo)
	if err != nil {
		return err
	}
	l := layout{p, options.Uses, "perfgate", options.History}
	if p.Subdir != "" {
		l.Workflow += "-" + regexp.MustCompile(`\W`).ReplaceAllString(p.Package, "_")
	}
	w := &writer{layout: l, log: log}
	workflow := ".github/workflows/" + l.Workflow
	wrote := w.fill(workflow+".yml", "pull-request.yml")
	wrote = w.fill(workflow+"-comment.yml", "fork-comment.yml") || wrote
	if options.History && w.fill(workflow+"-history.yml", "history.yml") {
		wrote = true
		if contains(filepath.Join(w.root, workflow+".yml"), "push:") {
			w.say("       Take the event push out of %s.yml, or each push is measured twice.", workflow)
		}
	}
	w.create(path.Join(p.Subdir, config.FileName), config.Sample())
	if options.VSCode {
		w.addTasks()
	}
	if wrote && options.Uses == Placeholder {
		w.say("\nIn the workflows, replace %s by the repository and version that you take perfgate from.", Placeholder)
	}
	return w.err
}

// writer creates files below the Git root, and stops at the first error.
type writer struct {
	layout
	log io.Writer
	err error
}

func (w *writer) say(format string, args ...any) {
	if w.err == nil {
		_, w.err = fmt.Fprintf(w.log, format+"\n", args...)
	}
}

func (w *writer) render(template string) []byte {
	var text bytes.Buffer
	w.err = errors.Join(w.err, templates.ExecuteTemplate(&text, template, w.layout))
	return text.Bytes()
}

func (w *writer) fill(name, template string) bool { return w.create(name, w.render(template)) }

// create reports whether the file is new.
func (w *writer) create(name string, content []byte) bool {
	if w.err != nil {
		return false
	}
	err := createNew(filepath.Join(w.root, filepath.FromSlash(name)), content)
	if errors.Is(err, fs.ErrExist) {
		w.say("kept   %s", name)
		return false
	}
	w.err = err
	w.say("wrote  %s", name)
	return err == nil
}

func createNew(name string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return fmt.Errorf("cannot make the folder of %s: %s", name, err.Error())
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Close()); err != nil {
		// A part of a file would be kept as the user's own the next time.
		_ = os.Remove(name)
	}
	return err
}

// addTasks prints the tasks when the user has a tasks.json of their own.
func (w *writer) addTasks() {
	const name = ".vscode/tasks.json"
	tasks := w.render("tasks.json")
	if !w.create(name, tasks) && !contains(filepath.Join(w.root, name), `"perfgate: run"`) {
		w.say("\nAdd these tasks and inputs to %s:\n\n%s", name, strings.TrimSpace(string(tasks)))
	}
}

func contains(file, text string) bool {
	data, _ := files.ReadText(file, files.MaxSettingsBytes)
	return bytes.Contains(data, []byte(text))
}
