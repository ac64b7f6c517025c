package reach

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// In a text, «a¦b» is a before the change and b after it.
var choice = regexp.MustCompile(`(?s)«(.*?)¦(.*?)»`)

func side(text string, after int) string {
	return choice.ReplaceAllString(text, fmt.Sprint("${", after+1, "}"))
}

func TestCompare(t *testing.T) {
	w, _ := start(t, t.TempDir())
	parser := NewParser(w)
	type files = map[string]string
	source := func(text string) files { return files{"src/Demo.jl": "module Demo\n" + text + "\nend\n"} }
	// An exclamation mark follows an edit that may matter to any workload.
	for name, c := range map[string]struct {
		files files
		want  string
	}{
		"layout":    {source("«f(x)=x+1¦# Why.\n\"Doc.\"\nfunction f(x)\n  (x + 1) #= so =#\nend»"), ""},
		"spacing":   {source("f(a, b) = [a «-¦- »b]"), "edited method f:2"},
		"literal":   {source("f() = «0x01¦1»\ng() = «1.0¦1f0»"), "edited method f:2, edited method g:3"},
		"inline":    {source("\"Doc.\"\n«@inline ¦»f(x) = x"), "edited method f:3"},
		"signature": {source("f(x«::Int¦») = x"), "added method f:2, removed method f:2"},
		"foreign": {
			source("Base.show(io, ::S) = «1¦2»\n«¦Base.:+(::S) = 1»"),
			"edited method show:2, added method +:3!",
		},
		"imported":   {source("import Base: hash\n«¦hash(::S) = 1»"), "added method hash:3!"},
		"callable":   {source("(s::S{T})(x) where {T} = «1¦2»"), "edited method S:2"},
		"constant":   {source("const N = «1¦2»\nf() = N"), "edited constant N:2!"},
		"field":      {source("struct S{T} <: A\n x«::Int¦»\nend"), "edited type S:2!"},
		"macro":      {source("macro m() «1¦2» end"), "edited macro @m:2!"},
		"uses macro": {source("macro m(x) x end\nf() = @m «1¦2»"), "edited method f:3!"},
		"wrapped":    {source("@memoize f() = «1¦2»"), "edited method f:2!"},
		"eval": {
			source("for n in (:a, :b)\n @eval $n() = «1¦2»\nend"),
			"added statement :2!, removed statement :2!",
		},
		"branch": {
			source("@static if A\n f() = «1¦2»\nelse\n f() = «2¦1»\nend"),
			"edited method f:3, edited method f:5",
		},
		"order":     {source("«a() = 1\nb() = 2¦b() = 2\na() = 1»"), ""},
		"replaced":  {source("«a() = 1\na() = 2¦a() = 2\na() = 1»"), "moved method a:2"},
		"past":      {source("«a(::Int) = 1\nconst N = a(1)¦const N = a(1)\na(::Int) = 1»"), "moved method a:3"},
		"hints":     {source("export a«¦, b»\n«¦precompile(a, (Int,))»"), "added export b:2, added precompile :3"},
		"docstring": {source("\"Is $(«a¦b»()).\"\nf() = 1"), "added statement :2!, removed statement :2!"},
		"broken":    {source("f() = «1¦(»"), "edited file src/Demo.jl!"},
		"data":      {files{"data/a.csv": "«1¦2»"}, "edited file data/a.csv!"},
		"prose":     {files{"README.md": "«1¦2»", "docs/src/a.jl": "«1¦2»", "test/a.jl": "«¦2»"}, ""},
		"read prose": {
			files{"README.md": "«1¦2»", "test/a": "«1¦2»", "src/a.jl": `f() = read("README.md"), read("../test/a")`},
			"edited file README.md!, edited file test/a!",
		},
		"beside a suite": {
			files{"test/perf/a.jl": `read("../data/a")`, "test/data/a": "«1¦2»", "test/b.jl": "«1¦2»"},
			"edited file test/data/a!",
		},
		"template":   {files{"src/a.jl": `f() = read("b.jl")`, "src/b.jl": "g() = 1 # «a¦b»"}, "edited file src/b.jl!"},
		"version":    {files{"Project.toml": "version = '«1¦2»'\n[deps]\n"}, "edited version Project.toml"},
		"dependency": {files{"Project.toml": "[compat]\nversion = '«1¦2»'\n"}, "edited file Project.toml!"},
		"new file":   {files{"src/b.jl": "«¦f() = 1»"}, "added file src/b.jl!, added method f:1"},
	} {
		var trees [2]*Tree
		for i := range trees {
			root := fstest.MapFS{}
			for file, text := range c.files {
				if text = side(text, i); text != "" {
					root[file] = &fstest.MapFile{Data: []byte(text)}
				}
			}
			var err error
			trees[i], err = parser.Read(t.Context(), root, "test/perf")
			check(t, err)
		}
		var got []string
		for _, e := range Compare(trees[0], trees[1]) {
			what := fmt.Sprintf("%s:%d", e.Name, e.Line)
			if e.Line == 0 {
				what = e.File
			}
			got = append(got, fmt.Sprintf("%s %s %s%s", e.Action, e.Kind, what, map[bool]string{true: "!"}[e.Wide]))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}

	const edited = `struct Inner; Inner() = («1¦2»; new()); end
struct Field; x::«Int¦Int8»; Field() = new(1); end
let n = 1; global closed(x::T) where {T} = «1¦2»; end
for name in (:a, :b); @eval $name() = «1¦2»; end
const N = «1¦2»
module A; parse() = «1¦2»; end
module B; parse() = «1¦2»; end
split(::Int) = «1¦2»`
	var trees [2]*Tree
	for i := range trees {
		var err error
		trees[i], err = parser.Read(t.Context(), fstest.MapFS{
			"Project.toml": {Data: []byte(`name = "Demo"`)},
			"src/Demo.jl":  {Data: []byte(side(source(edited)["src/Demo.jl"], i))},
			"src/more.jl":  {Data: []byte(side("split(::Char) = «1¦2»", i))},
		})
		check(t, err)
	}
	edits := Compare(trees[0], trees[1])
	var names []string
	for _, f := range EditedFunctions(edits, make([]report.EditedMethod, len(edits))) {
		names = append(names, f.Name)
	}
	if got := strings.Join(names, " "); got != "Inner closed (unnamed) parse parse split" {
		t.Errorf("the edited functions are %s", got)
	}
}
