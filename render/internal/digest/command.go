package digest

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Unprintable reports whether a character would act on a terminal or reorder
// the text around it, rather than be shown.
func Unprintable(r rune) bool {
	if r < unicode.MaxASCII {
		return r < ' '
	}
	return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control, unicode.Noncharacter_Code_Point)
}

var bareWord = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

// Quote makes one word of a POSIX shell command, on one line.
func Quote(word string) string {
	if bareWord.MatchString(word) {
		return word
	}
	word = strings.Map(func(r rune) rune {
		if Unprintable(r) {
			return '?'
		}
		return r
	}, word)
	// The second pair keeps a CI runner from seeing a command in its log.
	return "'" + strings.NewReplacer(`'`, `'\''`, "##[", "##''[").Replace(word) + "'"
}

// Option writes a flag and its value.
func Option(name, value string) string {
	if strings.HasPrefix(value, "-") {
		return "--" + name + "=" + Quote(value)
	}
	return "--" + name + " " + Quote(value)
}

// Only is the option that selects a workload. A character that cannot be typed
// becomes the wildcard for one character.
func Only(name string) string { return Option("only", report.Literal(name)) }

// Command is the start of a command that repeats the run, at the Git root.
func Command(r *report.Report) string {
	words := []string{"perfgate run"}
	if r.Run.Subdir != "" {
		words = append(words, Option("repo", r.Run.Subdir))
	}
	for _, flag := range r.Run.Flags {
		words = append(words, Quote(flag))
	}
	return strings.Join(words, " ")
}

// Revision names a target so that it still means the same code after branches
// have moved.
func Revision(r *report.Report, label string) string {
	t := r.Target(label)
	switch {
	case t != nil && t.Kind == report.TargetWorkingTree:
		return labelled(r, label, report.WorkingTree)
	case t != nil && t.Kind == report.TargetRelease && t.Version != "" && strings.TrimPrefix(label, "v") != t.Version:
		return labelled(r, label, t.Version)
	case Commit(t) == "" || t.Kind == report.TargetRelease:
		return label
	}
	// Another repository's commit means nothing without its source.
	if at := strings.LastIndex(label, "@"); at > 0 && strings.Contains(label[:at], "/") && !strings.Contains(label, "@{") {
		return label[:at+1] + t.Commit
	}
	return labelled(r, label, t.Commit)
}

// labelled keeps a label that a group of baselines refers to.
func labelled(r *report.Report, label, revision string) string {
	if label != revision && !strings.ContainsAny(label, "=:") && slices.ContainsFunc(r.Pairings, func(p report.Pairing) bool {
		return len(p.Baselines) > 1 && (p.Candidate == label || slices.Contains(p.Baselines, label))
	}) {
		return label + "=" + revision
	}
	return revision
}

// Baselines lists the targets behind a row's baseline.
func Baselines(r *report.Report, c Row) []string {
	switch {
	case len(c.Members) > 0:
		return c.Members
	case r.Target(c.Baseline) != nil:
		return []string{c.Baseline}
	}
	var labels []string
	for _, p := range r.Pairings {
		if p.Candidate == c.Candidate && (p.Name == c.Baseline || c.Baseline == report.CeilingLabel) {
			labels = append(labels, p.Baselines...)
		}
	}
	return labels
}
