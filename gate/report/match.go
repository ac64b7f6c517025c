package report

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Match reports whether a pattern selects a workload's name. A "*" stands for
// any text, slashes included, and "?" for one character; a backslash makes
// the next character literal, as all others are. A pattern that matches a
// group, such as "parse" for "parse/floats", selects everything in it.
func Match(pattern, name string) bool {
	// Each rule is tried on each workload, so this goes by bytes and allocates nothing.
	i, j, star, resume := 0, 0, -1, 0
	for {
		switch more := i < len(pattern) && j < len(name); {
		case i == len(pattern) && (j == len(name) || name[j] == '/'):
			return true
		case i < len(pattern) && pattern[i] == '*':
			i++
			star, resume = i, j
		case more && pattern[i] == '?':
			i, j = i+1, nextCharacter(name, j)
		case more && pattern[i] != '\\' && pattern[i] == name[j]:
			i, j = i+1, j+1
		case more && pattern[i] == '\\' && i+1 < len(pattern) && pattern[i+1] == name[j]:
			i, j = i+2, j+1
		case star >= 0 && resume < len(name):
			resume = nextCharacter(name, resume)
			i, j = star, resume
		default:
			return false
		}
	}
}

func nextCharacter(text string, at int) int {
	_, size := utf8.DecodeRuneInString(text[at:])
	return at + size
}

var patternEscaper = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`)

// Literal is the pattern that takes a name as it is written.
func Literal(name string) string { return patternEscaper.Replace(name) }

// Selects reports whether the workload meets every condition of the selector.
func (s Selector) Selects(w *Workload) bool {
	return (s.Workload == "" || Match(s.Workload, w.Name)) &&
		(s.Tag == "" || slices.Contains(w.Tags, s.Tag)) &&
		(s.Package == "" || s.Package == w.Package) &&
		(s.Key == "" || s.Key == w.Key)
}
