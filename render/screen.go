package render

import (
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// The terminal's styles, as parameters of an escape sequence.
const (
	styleBold   = "1"
	styleFaint  = "2"
	styleRed    = "1;31"
	styleGreen  = "1;32"
	styleYellow = "1;33"
)

// A screen collects lines for a terminal. Users' text reaches it through [plain].
type screen struct {
	text   strings.Builder
	colour bool
}

func (s *screen) paint(style, text string) string {
	if !s.colour || style == "" {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}

func (s *screen) line(text string) { s.text.WriteString(inert(strings.TrimRight(text, " ")) + "\n") }

func (s *screen) heading(title string) {
	s.line("")
	s.line(s.paint(styleBold, title))
}

// table aligns cells by their width on screen, which text/tabwriter gets wrong
// for colours and wide characters.
func (s *screen) table(rows [][]string) {
	widths := map[int]int{}
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, row := range rows {
		var b strings.Builder
		for i, cell := range row {
			if widths[i] > 0 {
				b.WriteString("  " + cell + strings.Repeat(" ", widths[i]-ansi.StringWidth(cell)))
			}
		}
		s.line(b.String())
	}
}

// show writes the lines. A terminal that has gone away leaves no one to tell.
func (s *screen) show(w io.Writer) { _, _ = io.WriteString(w, s.text.String()) }
