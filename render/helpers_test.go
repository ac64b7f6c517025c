package render_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markdownhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

func judged(r *report.Report) *report.Report {
	policy.Judge(r)
	return r
}

// timing adds a workload that takes 1 µs on the baseline.
func timing(r *report.Report, name string, ratio float64) *report.Workload {
	return sample.Add(r, name, 0, sample.Cost{Time: 1000}, sample.Cost{Time: 1000 * ratio})
}

var boundsError = report.Problem{
	Cause: report.CauseThrew, Message: "BoundsError: attempt to access 3-element Vector{Int64} at index [4]\nStacktrace:\n [1] getindex",
	Location: &report.Location{File: "src/ints.jl", Line: 7}, Log: "logs/pr-3.log",
}

// withFailure is the sample pull request, in which write/ints also throws.
func withFailure() *report.Report {
	r := sample.PullRequest()
	r.Workloads[0].Problems = map[string]report.Problem{"pr": boundsError}
	return judged(r)
}

func terminal(r *report.Report) string {
	var b bytes.Buffer
	render.Terminal(&b, r, false)
	return b.String()
}

// inOrder fails unless the text holds each part after the one before.
func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		_, after, found := strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%.2500s", part, text)
		}
		rest = after
	}
}

func lacks(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if i := strings.Index(text, part); i >= 0 {
			t.Errorf("%q should not appear, but does in %q", part, text[max(0, i-80):min(len(text), i+80)])
		}
	}
}

// rendered is Markdown as GitHub's dialect reads it, raw HTML included.
func rendered(t *testing.T, markdown string) *html.Node {
	t.Helper()
	var b bytes.Buffer
	converter := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(markdownhtml.WithUnsafe()))
	if err := converter.Convert([]byte(markdown), &b); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&b)
	if err != nil {
		t.Fatal(err)
	}
	return root
}

func elements(root *html.Node, tag string) []*html.Node {
	var found []*html.Node
	for n := range root.Descendants() {
		if n.Type == html.ElementNode && (tag == "*" || n.Data == tag) {
			found = append(found, n)
		}
	}
	return found
}

func textOf(root *html.Node) string {
	var b strings.Builder
	for n := range root.Descendants() {
		if n.Type == html.TextNode {
			b.WriteString(n.Data)
		}
	}
	return b.String()
}
