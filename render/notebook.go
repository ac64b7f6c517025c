package render

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

//go:embed notebook.jl
var notebook string

// Notebook is a Pluto notebook that loads the report.json beside it and can
// repeat the run on request.
func Notebook(r *report.Report) []byte {
	return []byte(strings.NewReplacer(
		`"HEADLINE"`, juliaString(Headline(r)),
		`"COMMAND"`, juliaString(Reproduce(r)),
	).Replace(notebook))
}

// juliaString writes a literal in ASCII alone, so that it can neither
// interpolate nor hold one of Pluto's cell markers.
func juliaString(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\' || r == '$':
			b.WriteString(`\` + string(r))
		case r < ' ' || r > '~':
			fmt.Fprintf(&b, `\U%08x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}
