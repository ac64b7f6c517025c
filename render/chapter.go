package render

import (
	"io"
	"math"
	"slices"
	"strings"
)

// Document is a text that is laid out once, for a terminal and for Markdown. It is made of the
// same sections and screen as a run's report, and no text given to it becomes markup.
type Document struct {
	// Package, if set, is named in the title.
	Package  string
	chapters []*Chapter
}

// Chapter is a titled part of a [Document].
type Chapter struct {
	// Conclusion marks what comes early on a page, and late in a terminal, where the end stays in sight.
	Conclusion bool

	title  string
	blocks []string
	screen screen
}

// Fact is a named value. Code marks a path or a piece of code.
type Fact struct {
	Name, Value string
	Code        bool
}

// Chapter starts one at the end. The first gives the document its title.
func (d *Document) Chapter(title string) *Chapter {
	d.chapters = append(d.chapters, &Chapter{title: title})
	return d.chapters[len(d.chapters)-1]
}

// Title is that of the first chapter, with the package's name.
func (d *Document) Title() string { return d.titleOf(d.chapters[0]) }

func (d *Document) titleOf(c *Chapter) string {
	if c == d.chapters[0] && d.Package != "" {
		return d.Package + ": " + c.title
	}
	return c.title
}

// Terminal writes the document for a person at a command line.
func (d *Document) Terminal(w io.Writer) {
	gap := ""
	for _, c := range d.chapters {
		if c.screen.text.Len() > 0 {
			_, _ = io.WriteString(w, gap+Plain(d.titleOf(c))+"\n")
			c.screen.show(w)
			gap = "\n"
		}
	}
}

// Markdown is the document in GitHub's Markdown.
func (d *Document) Markdown() string { return assemble("", d.sections(), "", math.MaxInt) }

// Blocks gives the same Markdown by chapter, as pieces that can each be converted alone.
func (d *Document) Blocks() (chapters [][]string) {
	for _, s := range d.sections() {
		s.grow(s.count, math.MaxInt)
		chapters = append(chapters, append([]string{s.head}, s.kept...))
	}
	return chapters
}

func (d *Document) sections() []*section {
	var early, late []*section
	for i, c := range d.chapters {
		s := &section{
			head:  "##"[:min(i+1, 2)] + " " + Escape(d.titleOf(c)) + "\n",
			count: len(c.blocks), item: func(i int) string { return "\n" + c.blocks[i] },
		}
		if i == 0 || c.Conclusion {
			early = append(early, s)
		} else {
			late = append(late, s)
		}
	}
	return append(early, late...)
}

// Heading starts a part of the chapter.
func (c *Chapter) Heading(text string) {
	c.blocks = append(c.blocks, "### "+Escape(text)+"\n")
	c.screen.heading("  " + plain(text))
}

// Text adds a paragraph, unless it is empty.
func (c *Chapter) Text(text string) {
	if text != "" {
		c.blocks = append(c.blocks, Escape(text)+"\n")
		c.screen.line("  " + plain(text))
	}
}

// List adds a list, unless it is empty.
func (c *Chapter) List(items []string) {
	for _, item := range items {
		c.screen.line("  - " + plain(item))
	}
	if len(items) > 0 {
		c.blocks = append(c.blocks, "- "+strings.Join(mapped(items, Escape), "\n- ")+"\n")
	}
}

// Facts lists those that have a value.
func (c *Chapter) Facts(facts ...Fact) {
	var rows [][]string
	text := ""
	for _, f := range slices.DeleteFunc(facts, func(f Fact) bool { return f.Value == "" }) {
		write := Escape
		if f.Code {
			write = wholeCode
		}
		text += "- **" + Escape(f.Name) + ":** " + write(f.Value) + "\n"
		rows = append(rows, []string{plain(f.Name) + ":", plain(f.Value)})
	}
	if rows != nil {
		c.blocks = append(c.blocks, text)
		c.screen.table(rows)
	}
}

// Table adds a table, unless it has no rows.
func (c *Chapter) Table(head []string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	lines, cells := []string{tableHead(mapped(head, Escape)...)}, [][]string{mapped(head, plain)}
	for _, row := range rows {
		lines, cells = append(lines, tableRow(mapped(row, Escape)...)), append(cells, mapped(row, plain))
	}
	c.blocks = append(c.blocks, strings.Join(lines, ""))
	c.screen.table(cells)
}

// Verbatim adds a text that is too long for a terminal.
func (c *Chapter) Verbatim(language, text string) { c.blocks = append(c.blocks, Fence(language, text)) }

func mapped(texts []string, write func(string) string) []string {
	written := make([]string, len(texts))
	for i, text := range texts {
		written[i] = write(text)
	}
	return written
}
