package diagnosis

import (
	_ "embed"
	"html/template"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/render/page"
)

//go:embed view.css
var style string

// markup is written by hand, since a template is slow over a large import's million elements.
type markup struct{ strings.Builder }

// text is [markup.cell], and writes nothing for no text.
func (m *markup) text(before, text, after string) {
	if text != "" {
		m.cell(before, text, after)
	}
}

// cell is the only way in for what is not a constant.
func (m *markup) cell(before, text, after string) {
	m.WriteString(before)
	m.WriteString(template.HTMLEscapeString(text))
	m.WriteString(after)
}

// list writes its items between two tags, if it has any.
func list[T any](m *markup, before string, items []T, after string, write func(int, T)) {
	if len(items) == 0 {
		return
	}
	m.WriteString(before)
	for i, item := range items {
		write(i, item)
	}
	m.WriteString(after)
}

// HTML is the view as one page that opens offline.
func (v *View) HTML() ([]byte, error) {
	var m markup
	m.text("<style>\n"+style+`</style><main class="prose" data-producer="`, saved.Producer, `">`)
	for i, s := range v.pageOrder() {
		if i == 0 {
			m.cell("<section><h1>", s.Title, "</h1>")
		} else {
			m.cell("<section><h2>", s.Title, "</h2>")
		}
		for _, b := range s.Blocks {
			m.block(b)
		}
		m.WriteString("</section>\n")
	}
	m.WriteString("</main>\n")
	return page.Shell(v.sections[0].Title, template.HTML(m.String()))
}

func (m *markup) block(b block) {
	m.text("<h3>", b.Heading, "</h3>")
	m.text("<p>", b.Text, "</p>")
	list(m, "<ul>", b.List, "</ul>", func(_ int, item string) { m.cell("<li>", item, "</li>") })
	list(m, `<dl class="cards">`, b.Cards, "</dl>", func(_ int, f fact) {
		m.cell("<div><dt>", f.Name, "</dt>")
		m.cell("<dd>", f.Value, "</dd></div>")
	})
	list(m, `<dl class="facts">`, b.Facts, "</dl>", func(_ int, f fact) {
		if m.cell("<dt>", f.Name, "</dt>"); f.Code {
			m.cell("<dd><code>", f.Value, "</code></dd>")
		} else {
			m.cell("<dd>", f.Value, "</dd>")
		}
	})
	list(m, "<table>", b.Table, "</table>", func(row int, cells []string) {
		list(m, "<tr>", cells, "</tr>", func(_ int, cell string) {
			if row == 0 {
				m.cell(`<th scope="col">`, cell, "</th>")
			} else {
				m.cell("<td>", cell, "</td>")
			}
		})
	})
	m.text(`<details><summary>Show the text</summary><pre tabindex="0">`, b.Verbatim, "</pre></details>")
	m.WriteByte('\n')
}
