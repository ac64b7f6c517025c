// Package page writes report.html and history.html: each is one file that opens
// offline and asks nothing of any host.
package page

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io/fs"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

//go:embed *.html *.css script/*.js dashboard/*.js third_party/uplot
var assets embed.FS

var templates = template.Must(template.New("").Funcs(template.FuncMap{"markdown": markdown}).ParseFS(assets, "*.html"))

// converter drops raw HTML and unsafe links, as goldmark does by default.
var converter = goldmark.New(goldmark.WithExtensions(extension.Table))

func markdown(text string) (template.HTML, error) {
	var html strings.Builder
	err := converter.Convert([]byte(text), &html)
	return template.HTML(html.String()), err
}

// Report is the run as an interactive page. Its verdict and findings are
// plain HTML, which can be read where scripts are off.
func Report(r *report.Report) ([]byte, error) {
	d := digest.Of(r)
	pictures := render.PicturesOf(d)
	blocks, err := pack(d, pictures)
	if err != nil {
		return nil, fmt.Errorf("report.html: %w", err)
	}
	var body strings.Builder
	if err := templates.ExecuteTemplate(&body, "report.html", struct {
		*report.Report
		render.Parts
		Axis, Versions, Growth template.HTML
		Blocks                 []*block
	}{
		r, render.PartsOf(r),
		template.HTML(pictures.Axis), template.HTML(pictures.Versions), template.HTML(pictures.Growth), blocks,
	}); err != nil {
		return nil, err
	}
	return interactive(r.Package+": "+string(r.Verdict), body.String(), "startReport", "script/*.js")
}

// interactive is a page that has the scripts which match the patterns, and calls their function start.
func interactive(title, body, start string, patterns ...string) ([]byte, error) {
	const uplot = "third_party/uplot/"
	script := "/*\n" + joinAssets(uplot+"LICENSE") + "\n*/\n" + joinAssets(uplot+"*.js") +
		"\n(() => {\n'use strict';\n" + joinAssets(patterns...) + start + "();\n})();\n"
	return shell(title, template.HTML(body), joinAssets(uplot+"*.css", "report.css"), script)
}

// Document is a page with no script, in the report's style, and marked with who produced it.
func Document(d *render.Document, producer string) ([]byte, error) {
	var text strings.Builder
	// goldmark would make a buffer for each block, and flushes this one.
	body := bufio.NewWriter(&text)
	text.WriteString(`<main class="prose" data-producer="` + template.HTMLEscapeString(producer) + `">`)
	for _, blocks := range d.Blocks() {
		text.WriteString("<section>")
		// The syntax tree of a whole large import would take gigabytes.
		for _, block := range blocks {
			if err := converter.Convert([]byte(block), body); err != nil {
				return nil, err
			}
		}
		text.WriteString("</section>\n")
	}
	text.WriteString("</main>\n")
	return shell(d.Title(), template.HTML(text.String()), "", "")
}

func shell(title string, body template.HTML, style, script string) ([]byte, error) {
	// Only this one script may run, whatever the report's text holds.
	hash := sha256.Sum256([]byte(script))
	var page bytes.Buffer
	page.Grow(len(body) + len(style) + len(script) + 8<<10)
	err := templates.ExecuteTemplate(&page, "shell.html", map[string]any{
		"Title": title, "Body": body, "Hash": base64.StdEncoding.EncodeToString(hash[:]),
		"Style": template.CSS(joinAssets("shell.css") + style), "Script": template.JS(script),
	})
	return page.Bytes(), err
}

// joinAssets reads embedded files, which cannot fail. A browser hashes a script
// with plain newlines, whatever a checkout has made of them.
func joinAssets(patterns ...string) string {
	var all strings.Builder
	for _, pattern := range patterns {
		names, _ := fs.Glob(assets, pattern)
		for _, name := range names {
			text, _ := assets.ReadFile(name)
			all.Write(text)
		}
	}
	return strings.ReplaceAll(all.String(), "\r\n", "\n")
}
