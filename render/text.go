// Package render turns a report into what people and other programs read:
// Markdown, terminal text, JUnit XML, CSV, SVG, pprof and a notebook.
//
// Each is a pure function of the report, and none trusts it: a report may come
// from a fork, so every string in it is written as text and never as markup.
package render

import (
	"regexp"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// The lengths, in columns, past which a user's text is shortened in a summary.
const (
	maxName  = 160
	maxProse = 1000
	maxLines = 30
)

// plain makes text safe to print on one line of a terminal or a CI log.
func plain(text string) string {
	if strings.ContainsRune(text, ansi.ESC) {
		text = ansi.Strip(text)
	}
	text = strings.Map(func(r rune) rune {
		switch {
		case r >= ' ' && r <= '~':
		case r == '\n' || r == '\t':
			return ' '
		case digest.Unprintable(r):
			return -1
		}
		return r
	}, text)
	return strings.ReplaceAll(text, "##[", "## [")
}

// inert keeps a CI runner from reading a whole line as a command.
func inert(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		return strings.Replace(line, "::", ": :", 1)
	}
	return line
}

// Plain makes text safe to print as a whole line of a terminal or a CI log.
func Plain(text string) string { return inert(plain(text)) }

// clip is [plain], with the middle of a long text left out: names that share
// a prefix differ at the end.
func clip(text string, length int) string {
	text = plain(text)
	if len(text) <= length {
		return text
	}
	runes := []rune(text)
	if len(runes) <= length {
		return text
	}
	tail := length / 3
	return string(runes[:length-tail-1]) + "…" + string(runes[len(runes)-tail:])
}

var fullHash = regexp.MustCompile(`\b([0-9a-f]{12})[0-9a-f]{28}\b`)

// brief shortens the commit hashes in a target's label.
func brief(label string) string {
	if len(label) < 40 {
		return label
	}
	return fullHash.ReplaceAllString(label, "$1")
}

// excerpt is the first lines of a message, each safe to print.
func excerpt(message string) []string {
	lines := strings.SplitN(strings.TrimSpace(message), "\n", maxLines+1)
	if len(lines) > maxLines {
		lines[maxLines] = "…"
	}
	for i, line := range lines {
		lines[i] = inert(clip(line, maxProse))
	}
	return lines
}

var (
	// An underscore inside a word is no markup, and reads better left alone.
	markup = regexp.MustCompile("[\\\\`*\\[\\]<>|~&$]|\\b_+|_+\\b|://|(?i:www\\.)")
	// GitHub finds these in the rendered text, where a backslash is no help and
	// a zero-width space is.
	reference  = regexp.MustCompile(`[@#]\b|(?i:gh-)\b`)
	emoji      = regexp.MustCompile(`(:[\w+-]+)+:`)
	blockStart = regexp.MustCompile(`^(\d+)([.)](?: |$))|^([-+=#:])`)
	symbol     = regexp.MustCompile(`[^\pL]`)
)

// Escape makes text stay text on one line of GitHub's Markdown: no markup,
// link, mention, issue reference or emoji comes of it.
func Escape(text string) string {
	// Most text has none of the characters that a pattern needs, and a search for those is far quicker.
	text = strings.TrimSpace(plain(text))
	if strings.Count(text, ":") > 1 {
		text = emoji.ReplaceAllStringFunc(text, func(found string) string {
			return strings.Replace(found, ":", ":\u200b", strings.Count(found, ":")-1)
		})
	}
	lower := strings.ToLower(text)
	if strings.ContainsAny(text, "@#") || strings.Contains(lower, "gh-") {
		text = reference.ReplaceAllString(text, "$0\u200b")
	}
	if strings.ContainsAny(text, "\\`*[]<>|~&$_") || strings.Contains(text, "://") || strings.Contains(lower, "www.") {
		text = markup.ReplaceAllStringFunc(text, func(found string) string { return symbol.ReplaceAllString(found, `\$0`) })
	}
	if blockStart.MatchString(text) {
		text = blockStart.ReplaceAllString(text, `$1\$2$3`)
	}
	return text
}

// prose is [Escape] for text of any length.
func prose(text string) string { return Escape(clip(text, maxProse)) }

// backticks is a run longer than any in the text, and at least least long.
func backticks(text string, least int) string {
	run := 0
	for _, r := range text {
		if r != '`' {
			run = 0
			continue
		}
		run++
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// Code writes a name as a Markdown code span, inside which GitHub links nothing.
func Code(name string) string { return wholeCode(clip(name, maxName)) }

func wholeCode(name string) string {
	name = plain(name)
	mark := backticks(name, 1)
	if name == "" || len(mark) > 1 {
		name = " " + name + " "
	}
	return mark + name + mark
}

// Cell is [Code] inside a table, where a pipe would end the cell.
func Cell(name string) string { return strings.ReplaceAll(Code(name), "|", `\|`) }

// Fence writes lines as a Markdown code block that none of them can end.
func Fence(language string, lines ...string) string {
	var safe []string
	for line := range strings.SplitSeq(strings.Join(lines, "\n"), "\n") {
		safe = append(safe, inert(plain(line)))
	}
	body := strings.Join(safe, "\n")
	mark := backticks(body, 3)
	return mark + language + "\n" + body + "\n" + mark + "\n"
}

// link points Markdown text at an address, if there is a safe one.
func link(text, address string) string {
	if digest.WebURL(address) == "" {
		return text
	}
	return "[" + text + "](" + address + ")"
}

// A voice writes users' names and sentences for one kind of output.
type voice struct {
	name, text func(string) string
	// emphasis goes on both sides of what must stand out.
	emphasis string
}

func (v voice) strong(written string) string { return v.emphasis + written + v.emphasis }

var (
	plainVoice = voice{
		name: func(s string) string { return clip(s, maxName) },
		text: func(s string) string { return clip(s, maxProse) },
	}
	markdownVoice = voice{Code, prose, "**"}
)
