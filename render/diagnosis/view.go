// Package diagnosis lays out diagnoses, advice, investigations and discoveries.
package diagnosis

import (
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/page"
)

// View is a document whose files say that perfgate wrote them.
type View struct{ render.Document }

// Markdown is the view in GitHub's Markdown.
func (v *View) Markdown() []byte {
	return []byte("<!-- " + saved.Producer + " -->\n" + v.Document.Markdown())
}

// HTML is the view as one page that opens offline.
func (v *View) HTML() ([]byte, error) { return page.Document(&v.Document, saved.Producer) }
