package reach

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Worker is what this package needs of any [worker.Worker].
type Worker interface {
	Call(ctx context.Context, timeout time.Duration, request worker.Request, reply any) error
}

// callTime bounds one request, none of which runs the user's code.
const callTime = time.Minute

// definition is a top-level statement, as the worker describes it.
type definition struct {
	Kind    Kind
	Name    string
	Line    int
	EndLine int `json:"end_line"`
	// Scope says in which modules and branches it stands. It, Signature and Text have no comments or layout.
	Scope, Signature, Text string
	// Uses are the names that evaluating it may use, and Macros those anywhere in a method.
	Uses, Macros []string
	// Qualified marks a method whose function is not given by a bare name, and Wrapped one under an unknown macro.
	Qualified, Wrapped bool
}

// outline is a parsed file.
type outline struct {
	Broken      bool
	Definitions []definition
}

type digest = [sha256.Size]byte

// Tree is what [Compare] needs to know of a checkout.
type Tree struct {
	digests map[string]digest
	// texts holds the Julia and project files, and outlines those Julia files that a run may load.
	texts    map[string]string
	outlines map[string]*outline
	// needed holds the folders and files that are usually beside the point, and are not so here.
	needed []string
}

// Broken reports whether a file of the tree is code that does not parse.
func (t *Tree) Broken(name string) bool { return t.outlines[name] != nil && t.outlines[name].Broken }

// Parser reads trees. It parses each text once, so a further tree costs only the files that differ.
type Parser struct {
	worker Worker
	parsed map[digest]*outline
}

// NewParser takes any worker. It loads nothing there.
func NewParser(w Worker) *Parser { return &Parser{worker: w, parsed: map[digest]*outline{}} }

// Read reads the checkout at a Git root. suites are the folders and files that hold its suites.
func (p *Parser) Read(ctx context.Context, root fs.FS, suites ...string) (*Tree, error) {
	t := &Tree{
		digests: map[string]digest{}, texts: map[string]string{}, outlines: map[string]*outline{},
		needed: slices.Clone(suites),
	}
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git" && entry.IsDir():
			return fs.SkipDir
		case entry.IsDir():
			return nil
		default:
			return t.add(root, name, entry)
		}
	})
	if err != nil {
		return nil, err
	}
	// A file that is read may name others that are needed.
	for count := -1; count != len(t.outlines); {
		count = len(t.outlines)
		for _, name := range slices.Sorted(maps.Keys(t.texts)) {
			if t.outlines[name] != nil || path.Ext(name) != ".jl" || t.aside(name) {
				continue
			}
			if t.outlines[name], err = p.parse(ctx, t.digests[name], t.texts[name]); err != nil {
				return nil, fmt.Errorf("parsing %s: %w", name, err)
			}
		}
		t.findNeeded()
	}
	return t, nil
}

func (t *Tree) add(root fs.FS, name string, entry fs.DirEntry) error {
	if entry.Type()&fs.ModeSymlink != 0 {
		target, err := fs.ReadLink(root, name)
		t.digests[name] = sha256.Sum256([]byte("link to " + target))
		if !usuallyAside(name) {
			t.needed = append(t.needed, path.Join(path.Dir(name), target))
		}
		return err
	}
	if !entry.Type().IsRegular() {
		return nil
	}
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	var text strings.Builder
	hash := sha256.New()
	sink := io.Writer(hash)
	if path.Ext(name) == ".jl" || isProject(name) {
		sink = io.MultiWriter(hash, &text)
		defer func() { t.texts[name] = text.String() }()
	}
	_, err = io.Copy(sink, file)
	t.digests[name] = digest(hash.Sum(nil))
	return err
}

func (p *Parser) parse(ctx context.Context, key digest, text string) (*outline, error) {
	if p.parsed[key] == nil {
		found := &outline{Broken: !utf8.ValidString(text)}
		if !found.Broken {
			if err := p.worker.Call(ctx, callTime, worker.Request{"definitions", text}, found); err != nil {
				return nil, err
			}
		}
		p.parsed[key] = found
	}
	return p.parsed[key], nil
}

func isProject(name string) bool { return path.Base(name) == "Project.toml" }

var (
	sourceFolder = regexp.MustCompile(`(^|/)(src|ext)/`)
	asideFolder  = regexp.MustCompile(`(^|/)(docs?|test|examples?|\.github|\.buildkite|\.vscode)/`)
	asideFile    = regexp.MustCompile(
		`(?i)(^|/)([^/]*\.md|LICEN[CS]E[^/]*|CITATION[^/]*|\.git[a-z-]*|\.?codecov\.yml|\.JuliaFormatter\.toml)$`)
	listsFolders = regexp.MustCompile(`\b(readdir|walkdir|glob)\b`)
)

// usuallyAside reports whether a file is of a kind that packages do not load, such as their documentation.
func usuallyAside(name string) bool {
	folder, source := asideFolder.FindStringIndex(name), sourceFolder.FindStringIndex(name)
	if source != nil && (folder == nil || source[0] < folder[0]) {
		return false
	}
	return folder != nil || asideFile.MatchString(name)
}

// aside reports whether nothing that a run loads can lead to a file.
func (t *Tree) aside(name string) bool {
	return usuallyAside(name) && !slices.ContainsFunc(t.needed, func(needed string) bool {
		return needed == "." || strings.HasPrefix(name+"/", needed+"/")
	})
}

// findNeeded looks in the parsed code for the names of the files that are set aside, and of their folders.
func (t *Tree) findNeeded() {
	var code strings.Builder
	holdsCode := map[string]bool{}
	for name, parsed := range t.outlines {
		if at := asideFolder.FindStringSubmatchIndex(name); at != nil {
			holdsCode[name[:at[5]]] = true
		}
		if parsed.Broken {
			code.WriteString(t.texts[name])
		}
		for _, d := range parsed.Definitions {
			code.WriteString(d.Text)
		}
	}
	// The projects give the paths of packages.
	for name, text := range t.texts {
		if isProject(name) && !t.aside(name) {
			code.WriteString(strings.Join(pathEntry.FindAllString(text, -1), "\n"))
		}
	}
	text, named := code.String(), map[string]bool{}
	// Such code may come by any file's name.
	lists := listsFolders.MatchString(text) || strings.Contains(text, `".md"`)
	mentions := func(part string) bool {
		if _, known := named[part]; !known {
			named[part] = regexp.MustCompile(`["/\\]` + regexp.QuoteMeta(part) + `["/\\.]`).MatchString(text)
		}
		return named[part]
	}
	for name := range t.digests {
		if !t.aside(name) {
			continue
		}
		switch at := asideFolder.FindStringSubmatchIndex(name); {
		case at != nil && mentions(name[at[4]:at[5]]):
			t.needed = append(t.needed, name[:at[5]])
		case at != nil && holdsCode[name[:at[5]]] && mentions(firstPart(name[at[1]:])):
			// Code in the same folder need not name that folder.
			t.needed = append(t.needed, name[:at[1]]+firstPart(name[at[1]:]))
		case at == nil && (lists || mentions(strings.TrimSuffix(path.Base(name), ".md"))):
			t.needed = append(t.needed, name)
		}
	}
}

func firstPart(name string) string {
	first, _, _ := strings.Cut(name, "/")
	return first
}

var pathEntry = regexp.MustCompile(`\bpath\s*=\s*"[^"]*"`)
