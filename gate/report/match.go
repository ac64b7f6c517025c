package report

import (
	"slices"
	"strings"
)

// Match reports whether a pattern selects a workload's name. A "*" stands for
// any text, slashes included, and "?" for one character; a backslash makes
// the next character literal, as all others are. A pattern that matches a
// group, such as "parse" for "parse/floats", selects everything in it.
func Match(pattern, name string) bool {
	p, n := []rune(pattern), []rune(name)
	i, j, star, resume := 0, 0, -1, 0
	for {
		switch {
		case i == len(p) && (j == len(n) || n[j] == '/'):
			return true
		case i < len(p) && p[i] == '*':
			i++
			star, resume = i, j
		case i+1 < len(p) && j < len(n) && p[i] == '\\' && p[i+1] == n[j]:
			i, j = i+2, j+1
		case i < len(p) && j < len(n) && p[i] != '\\' && (p[i] == '?' || p[i] == n[j]):
			i, j = i+1, j+1
		case star >= 0 && resume < len(n):
			resume++
			i, j = star, resume
		default:
			return false
		}
	}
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
