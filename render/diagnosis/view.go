// Package diagnosis shows diagnoses, advice, investigations and discoveries.
// Each is laid out once, as a [View], which has a form for the terminal, for
// Markdown and for HTML.
package diagnosis

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/render"
)

// View is a document of plain texts, which each form escapes in its own way.
type View struct {
	sections []*section
}

type section struct {
	Title  string
	Blocks []block
	// conclusion marks what comes early on a page, and last in a terminal, where the end stays in sight.
	conclusion bool
	// origin is what its last record said of its source and its Julia.
	origin [2]string
}

// block has one of its fields set.
type block struct {
	Heading, Text string
	List          []string
	// Facts are shown as a list, and Cards side by side.
	Facts, Cards []fact
	// Table's first row is its head.
	Table [][]string
	// Verbatim is too long for a terminal.
	Verbatim string
}

type fact struct {
	Name, Value string
	// Code marks a path or a piece of code.
	Code bool
}

func (v *View) section(title string) *section {
	v.sections = append(v.sections, &section{Title: title})
	return v.sections[len(v.sections)-1]
}

func (s *section) add(b block) { s.Blocks = append(s.Blocks, b) }

func (s *section) text(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); text != "" {
		s.add(block{Text: text})
	}
}

// facts leaves out those with no value.
func (s *section) facts(facts ...fact) {
	if facts = slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" }); len(facts) > 0 {
		s.add(block{Facts: facts})
	}
}

func (s *section) table(head []string, rows [][]string) {
	if len(rows) > 0 {
		s.add(block{Table: slices.Insert(rows, 0, head)})
	}
}

func each(texts []string, form func(string) string) []string {
	formed := make([]string, len(texts))
	for i, text := range texts {
		formed[i] = form(text)
	}
	return formed
}

// remembered forms each text once. Most of a long view is the rules' fixed texts, over and over.
func remembered(form func(string) string) func(string) string {
	known := map[string]string{}
	return func(text string) string {
		formed, seen := known[text]
		if !seen {
			formed = form(text)
			known[text] = formed
		}
		return formed
	}
}

// Terminal writes the view for a person at a command line.
func (v *View) Terminal(w io.Writer) {
	// A tabwriter makes a write of every cell and every gap.
	buffered, plain := bufio.NewWriter(w), remembered(render.Plain)
	defer buffered.Flush()
	columns := tabwriter.NewWriter(buffered, 0, 0, 2, ' ', 0)
	gap := ""
	for _, s := range v.sections {
		if len(s.Blocks) == 1 && s.Blocks[0].Verbatim != "" {
			continue
		}
		fmt.Fprintf(columns, "%s%s\n", gap, plain(s.Title))
		gap = "\n"
		for _, b := range s.Blocks {
			rows := b.Table
			for _, f := range slices.Concat(b.Facts, b.Cards) {
				rows = append(rows, []string{f.Name + ":", f.Value})
			}
			for _, item := range b.List {
				rows = append(rows, []string{"- " + item})
			}
			switch {
			case b.Heading != "":
				fmt.Fprintf(columns, "\n  %s\n", plain(b.Heading))
			case b.Text != "":
				fmt.Fprintf(columns, "    %s\n", plain(b.Text))
			}
			for _, row := range rows {
				fmt.Fprintf(columns, "    %s\n", strings.Join(each(row, plain), "\t"))
			}
			_ = columns.Flush()
		}
	}
	_ = columns.Flush()
}

// pageOrder is the sections with the conclusions after the first.
func (v *View) pageOrder() []*section {
	var early, rest []*section
	for i, s := range v.sections {
		if i == 0 || s.conclusion {
			early = append(early, s)
		} else {
			rest = append(rest, s)
		}
	}
	return append(early, rest...)
}

// Markdown is the view in GitHub's Markdown.
func (v *View) Markdown() []byte {
	out := fmt.Appendf(nil, "<!-- %s -->\n", saved.Producer)
	escape := remembered(render.Escape)
	for i, s := range v.pageOrder() {
		out = fmt.Appendf(out, "\n%s %s\n", "##"[:min(i+1, 2)], escape(s.Title))
		for _, b := range s.Blocks {
			out = append(append(out, '\n'), b.markdown(escape)...)
		}
	}
	return out
}

func (b block) markdown(escape func(string) string) string {
	switch {
	case b.Heading != "":
		return "### " + escape(b.Heading) + "\n"
	case b.Text != "":
		return escape(b.Text) + "\n"
	case b.Verbatim != "":
		return render.Fence("json", b.Verbatim)
	}
	var text strings.Builder
	for _, item := range b.List {
		text.WriteString("- " + escape(item) + "\n")
	}
	for _, f := range slices.Concat(b.Facts, b.Cards) {
		value := escape(f.Value)
		if f.Code {
			value = render.Code(f.Value)
		}
		text.WriteString("- **" + escape(f.Name) + ":** " + value + "\n")
	}
	for i, row := range b.Table {
		text.WriteString("| " + strings.Join(each(row, escape), " | ") + " |\n")
		if i == 0 {
			text.WriteString(strings.Repeat("|---", len(row)) + "|\n")
		}
	}
	return text.String()
}
