package digest

import (
	"cmp"
	"regexp"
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
	case t == nil || t.Configured:
		return label
	case t.Kind == report.TargetWorkingTree:
		return report.WorkingTree
	case t.Kind == report.TargetRelease && t.Version != "" && label != "v"+t.Version:
		return t.Version
	case t.Kind == report.TargetRelease || Commit(t) == "":
		return label
	}
	// Another repository's commit means nothing without its source.
	if at := strings.LastIndex(label, "@"); at > 0 && strings.Contains(label[:at], "/") && !strings.Contains(label, "@{") {
		return label[:at+1] + t.Commit
	}
	return t.Commit
}

// Pairing finds the pairing that a row came from. A group is narrowed to the
// members that gave evidence.
func Pairing(r *report.Report, c Row) report.Pairing {
	for _, p := range r.Pairings {
		if p.Candidate == c.Candidate && (p.Label() == c.Baseline || c.Baseline == report.CeilingLabel && p.Gated) {
			if len(c.Members) > 0 {
				p.Baselines = c.Members
			}
			return p
		}
	}
	return report.Pairing{Baselines: []string{c.Baseline}, Candidate: c.Candidate, Gated: true}
}

// Gates lists the pairings that gate the candidate of one that is only shown.
// A command that repeats it needs them too, or it would gate on a default baseline.
func Gates(r *report.Report, shown report.Pairing) (gates []report.Pairing) {
	for _, p := range r.Pairings {
		if !shown.Gated && p.Gated && p.Candidate == shown.Candidate {
			gates = append(gates, p)
		}
	}
	return gates
}

// Aggregate is the option that makes a group of a command's baselines, or is
// empty for a single baseline.
func Aggregate(p report.Pairing) string {
	if len(p.Baselines) < 2 {
		return ""
	}
	return Option("aggregate", string(cmp.Or(p.Aggregation, report.AggregateMedian)))
}
