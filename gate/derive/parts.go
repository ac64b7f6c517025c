package derive

// The tests are run in parts, the likeliest to reach a goal first.

import (
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/reach"
)

// Prefix begins the name of every derived workload.
const Prefix = "derived/"

const runtests = "test/runtests.jl"

// The kinds of part, as the recorder knows them.
const (
	// kindRoot is runtests.jl, and kindTests a file that it includes.
	kindRoot       = "root"
	kindTests      = "tests"
	kindItems      = "items"
	kindDoctests   = "doctests"
	kindPrecompile = "precompile"
)

// part is the tests of one kind in one file.
type part struct {
	kind string
	// file is relative to the package.
	file string
	// text is searched for the goals' names, and fields are the recorder's further arguments.
	text   string
	fields []string
	// promises holds its [part.promise] for each goal, once that is known.
	promises []int
	// took is how long it ran on the leading candidate.
	took time.Duration
}

// prefix begins the names of its calls.
func (p *part) prefix() string {
	name := strings.TrimPrefix(p.file, "test/")
	if p.kind != kindRoot && p.kind != kindTests {
		name += "/" + p.kind
	}
	return Prefix + name + "/"
}

var (
	declaresItem  = regexp.MustCompile(`(?m)^\s*@testitem\b`)
	declaresSetup = regexp.MustCompile(`(?m)^\s*@test(module|snippet|setup)\b`)
	precompiles   = regexp.MustCompile(`@compile_workload\b`)
)

// HasTests reports whether the package at dir has anything from which calls could be recorded.
func HasTests(dir string) bool { return len(findParts(dir)) > 0 }

// findParts lists all but the files that runtests.jl includes, which only running it tells.
func findParts(dir string) []*part {
	var tests, items, others []*part
	if text := textOf(dir, runtests); text != "" {
		tests = append(tests, &part{kind: kindRoot, file: runtests, text: text})
	}
	var setups []string
	for _, name := range append(filesIn(dir, ".jl", "test", "src", "ext"), filesIn(dir, ".md", "docs/src")...) {
		text, code := textOf(dir, name), path.Ext(name) == ".jl"
		if code && declaresSetup.MatchString(text) {
			setups = append(setups, filepath.Join(dir, name))
		}
		if code && declaresItem.MatchString(text) {
			items = append(items, &part{kind: kindItems, file: name, text: text})
		}
		if strings.HasPrefix(name, "test/") {
			continue
		}
		if fields := doctests(text, code); fields != nil {
			others = append(others, &part{kind: kindDoctests, file: name, text: strings.Join(fields, "\n"), fields: fields})
		}
		if at := precompiles.FindStringIndex(text); code && at != nil {
			others = append(others, &part{kind: kindPrecompile, file: name, text: text[at[0]:]})
		}
	}
	for _, p := range items {
		p.fields = setups
	}
	return append(append(tests, items...), others...)
}

// promise says how likely a part is to reach a goal: it mentions its name, or is named like its file.
func (p *part) promise(goal reach.Edit) (score int) {
	if goal.Name != "" && strings.Contains(p.text, goal.Name) && mentionOf(goal.Name).MatchString(p.text) {
		score++
	}
	stem := func(file string) string {
		return strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(path.Base(file), ".jl")), "_", "")
	}
	if strings.Contains(stem(p.file), stem(goal.File)) {
		score += 2
	}
	return score
}

var (
	doctestFence = regexp.MustCompile("^(\\s*)```+jldoctest\\s*([^;\\s]*)(.*)")
	doctestSetup = regexp.MustCompile(`\bsetup\s*=\s*(:\(.*\))\s*$`)
	// unescaper turns a docstring's source into its text, as far as code is concerned.
	unescaper = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`)
)

// doctests gives three fields for each statement of a file's doctests: the line
// of the first block that shares its variables, its own line, and its text.
func doctests(text string, inDocstrings bool) (fields []string) {
	const prompt, continuation = "julia> ", "       "
	if inDocstrings {
		text = unescaper.Replace(text)
	}
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	sessions := map[string]int{}
	for i := 0; i < len(lines); i++ {
		fence := doctestFence.FindStringSubmatch(lines[i])
		if fence == nil {
			continue
		}
		if _, known := sessions[fence[2]]; !known || fence[2] == "" {
			sessions[fence[2]] = i + 1
		}
		add := func(line int, code string) {
			fields = append(fields, strconv.Itoa(sessions[fence[2]]), strconv.Itoa(line), code)
		}
		if setup := doctestSetup.FindStringSubmatch(fence[3]); setup != nil {
			add(i+1, setup[1][1:])
		}
		first := i + 2
		var block []string
		for i++; i < len(lines) && !strings.HasPrefix(strings.TrimSpace(lines[i]), "```"); i++ {
			block = append(block, strings.TrimPrefix(lines[i], fence[1]))
		}
		if script, _, found := strings.Cut(strings.Join(block, "\n"), "\n# output"); found {
			add(first, script)
			continue
		}
		open := false
		for n, line := range block {
			switch code, prompted := strings.CutPrefix(line, prompt); {
			case prompted:
				add(first+n, code)
				open = true
			case open && strings.HasPrefix(line, continuation):
				fields[len(fields)-1] += "\n" + line[len(continuation):]
			default:
				open = false
			}
		}
	}
	return fields
}
