package render_test

import (
	"bytes"
	"encoding/csv"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/sample"
)

// poisoned has reports with hostile text in every string.
func poisoned() []*report.Report {
	var all []*report.Report
	for _, enums := range []bool{false, true} {
		for _, r := range []*report.Report{withFailure(), judged(sample.Release(6, 3))} {
			r.Targets[0].Problem = &report.Problem{}
			r.Narrative = &report.Narrative{Cards: []report.Card{{}}}
			r.Workloads[0].Problems = map[string]report.Problem{"pr": {Location: &report.Location{}}}
			sample.Poison(r, enums)
			// An empty reason marks a regression that was not accepted.
			r.Comparisons[1].Accepted = ""
			all = append(all, r)
		}
	}
	return all
}

var (
	logCommand = regexp.MustCompile(`(?m)^\s*::|##\[`)
	control    = regexp.MustCompile("[\x00-\x09\x0b-\x1f\x7f\u202e]")
	// What GitHub links in the text outside code.
	githubReference = regexp.MustCompile(`@\w|#\d|(?i:gh-\d)|:\w+:`)
)

func safeInALog(t *testing.T, text string) {
	t.Helper()
	for _, pattern := range []*regexp.Regexp{logCommand, control} {
		if at := pattern.FindStringIndex(text); at != nil {
			t.Errorf("unsafe in a log: %q", text[max(0, at[0]-60):min(len(text), at[1]+30)])
		}
	}
}

// onlyOurMarkup fails if a user's text became an element, a link or a reference.
func onlyOurMarkup(t *testing.T, markdown string, tags string) {
	t.Helper()
	root := rendered(t, markdown)
	for _, n := range elements(root, "*") {
		if !slices.Contains(strings.Fields("html head body p "+tags), n.Data) {
			t.Fatalf("<%s> %v came of %q", n.Data, n.Attr, markdown[:min(len(markdown), 400)])
		}
	}
	for n := range root.Descendants() {
		if n.Type == html.TextNode && n.Parent.Data != "code" && githubReference.MatchString(n.Data) {
			t.Fatalf("GitHub would link %q in %q", githubReference.FindString(n.Data), n.Data)
		}
	}
}

func TestUntrustedMarkdown(t *testing.T) {
	for _, r := range poisoned() {
		markdown := render.Comment(r, render.CommentOptions{ArtifactURL: sample.Hostile, RunURL: "javascript:alert(1)"})
		safeInALog(t, markdown)
		onlyOurMarkup(t, markdown, "h4 h5 strong code pre table thead tbody tr th td br ul li details summary blockquote sub")
		root := rendered(t, markdown)
		// A stray pipe would push a row's later cells out of their columns.
		for _, table := range elements(root, "table") {
			limit := slices.IndexFunc(elements(table, "th"), func(n *html.Node) bool { return textOf(n) == "Limit" })
			for _, row := range elements(table, "tr")[1:] {
				if cells := elements(row, "td"); limit >= 0 && !slices.Contains([]string{"5% (default)", "not gated"}, textOf(cells[limit])) {
					t.Fatalf("the limit of a row reads %q", textOf(cells[limit]))
				}
			}
		}
		if len(elements(root, "details")) != strings.Count(markdown, "<details>") || elements(root, "sub")[0].Parent.Parent.Data != "body" {
			t.Error("the folded sections are not as they were written")
		}
	}
}

func TestUnsafeAddressesAreNotLinked(t *testing.T) {
	for _, spoil := range []func(*report.Report){
		func(r *report.Report) { r.Run.SourceURL = "javascript:alert(1)//" },
		func(r *report.Report) { r.Run.SourceURL = "https://user:token@example.com/a" },
		func(r *report.Report) { r.Run.SourceURL = "https://example.com/a) [x](https://evil.test" },
		func(r *report.Report) { r.Targets[1].Commit = "../../../evil" },
		func(r *report.Report) { r.Explanations[0].Culprits[0].Edits[0].File = "../../evil" },
		func(r *report.Report) { r.Explanations[0].Culprits[0].Edits[0].File = "/home/me/file.jl" },
	} {
		r := judged(sample.PullRequest())
		r.Explanations[0].Culprits = r.Explanations[0].Culprits[:1]
		r.Explanations[0].Culprits[0].File = ""
		spoil(r)
		if links := elements(rendered(t, string(render.Markdown(r))), "a"); len(links) > 0 {
			t.Errorf("linked to %v", links[0].Attr)
		}
	}
	r := judged(sample.PullRequest())
	r.Explanations[0].Culprits[0].File = "src/a (b)#.jl"
	inOrder(t, string(render.Markdown(r)), "/src/a%20%28b%29%23.jl#L48)")
}

func TestEscapedTextReadsTheSame(t *testing.T) {
	pieces := strings.Split("a 1 α _ __ * ** ` `` \\ | < > <b> [ ] ( ) ! # ## @ : :: . - + = ~ & &lt; $ www. http:// x.com GH- \" ' ; {", " ")
	pieces = append(pieces, " ", " ")
	random := rand.New(rand.NewPCG(3, 4))
	for range 4000 {
		var text string
		for range 1 + random.IntN(7) {
			text += pieces[random.IntN(len(pieces))]
		}
		if text = strings.TrimSpace(text); text == "" || strings.Contains(text, "##[") {
			continue
		}
		escaped := render.Escape(text)
		safeInALog(t, escaped)
		onlyOurMarkup(t, escaped, "")
		for markdown, tag := range map[string]string{escaped: "p", "| x | y |\n|-|-|\n| " + escaped + " | z |": "td", "| x | y |\n|-|-|\n| " + render.Cell(text) + " | z |": "code"} {
			if found := elements(rendered(t, markdown), tag); len(found) == 0 || strings.ReplaceAll(textOf(found[0]), "\u200b", "") != text {
				t.Fatalf("%q, written as %q, reads %q", text, markdown, textOf(rendered(t, markdown)))
			}
		}
	}
}

func TestUntrustedPlainText(t *testing.T) {
	for _, r := range poisoned() {
		var b bytes.Buffer
		render.Plan(&b, &report.Plan{Package: r.Package, Targets: r.Targets, Pairings: r.Pairings, Workloads: r.Workloads, Notes: r.Notes})
		progress := render.NewProgress(&b, false)
		progress.Update(report.Progress{Phase: sample.Hostile})
		progress.Close()
		safeInALog(t, terminal(r)+b.String())
		for _, line := range []string{render.Headline(r), render.Describe(&r.Comparisons[0]), render.Reproduce(r, r.Comparisons...)} {
			safeInALog(t, line)
			lacks(t, line, "\n")
		}
	}
}

func TestUntrustedXML(t *testing.T) {
	for _, r := range poisoned() {
		documents := [][]byte{render.JUnit(r)}
		for _, plot := range render.Plots(r) {
			documents = append(documents, plot.SVG)
		}
		for _, document := range documents {
			decoder := xml.NewDecoder(bytes.NewReader(document))
			for {
				token, err := decoder.Token()
				if errors.Is(err, io.EOF) {
					break
				} else if err != nil {
					t.Fatalf("%v in %.300s", err, document)
				}
				known := strings.Fields("testsuites testsuite testcase failure error skipped system-out " +
					"svg g rect line polyline path text")
				if start, ok := token.(xml.StartElement); ok && !slices.Contains(known, start.Name.Local) {
					t.Fatalf("<%s> in %.300s", start.Name.Local, document)
				}
			}
		}
	}
}

func TestCSVHoldsNoFormula(t *testing.T) {
	r := sample.Pair()
	for _, name := range []string{"=1+1", " +1", "\t-1", "@SUM(A1)", "\r=1", `a;=1`, `a;"=1"`, "\x00=1", sample.Hostile} {
		timing(r, name, 1.5)
	}
	records, err := csv.NewReader(bytes.NewReader(render.CSV(judged(r)))).ReadAll()
	if err != nil || len(records) != len(r.Comparisons)+1 {
		t.Fatalf("%d records for %d rows: %v", len(records), len(r.Comparisons), err)
	}
	if got := strings.Join(records[1][:7], " "); got != "'=1+1 time main pr regressed true 1000" {
		t.Error(got)
	}
	for _, cell := range slices.Concat(records...) {
		if regexp.MustCompile(`(^|;)[\s"]*[-=+@]`).MatchString(cell) {
			t.Errorf("%q is a formula", cell)
		}
	}
}

// A report that was not made by the gate may hold any numbers, and parts that
// refer to nothing.
func TestAbsurdReportsRender(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	numbers := []float64{0, -1, 1, 5e-324, 1e-300, 1e300, math.MaxFloat64, -math.MaxFloat64}
	number := func() float64 { return numbers[random.IntN(len(numbers))] }
	maybe := func() *float64 { return []*float64{nil, new(number()), new(number())}[random.IntN(3)] }
	for round := range 40 {
		r := []*report.Report{withFailure(), judged(sample.Release(5, 3))}[round%2]
		for i := range r.Comparisons {
			c := &r.Comparisons[i]
			c.Ratio, c.BaselineValue, c.CandidateValue, c.Limit = maybe(), maybe(), maybe(), number()
			c.Interval, c.HigherIsBetter = &[2]float64{number(), number()}, random.IntN(2) == 0
		}
		for _, readings := range r.Workloads[0].Rounds[0].Readings {
			readings[report.MetricTime] = []float64{number()}
		}
		r.Workloads[0].Rounds, r.Run.Seconds = r.Workloads[0].Rounds[:1], number()
		switch round % 5 {
		case 1:
			r.Targets = nil
		case 2:
			r.Workloads = nil
		case 3:
			r.Comparisons = nil
		}
		text := string(render.Markdown(r)) + terminal(r) + string(render.JUnit(r)) + string(render.CSV(r)) + render.PartsOf(r).Findings
		for _, plot := range render.Plots(r) {
			text += string(plot.SVG)
		}
		lacks(t, text, "NaN")
	}
}

func FuzzSavedReport(f *testing.F) {
	f.Add(`{"schema_version":"perfgate-report/1","verdict":"failed","comparisons":[{"status":"failed","gated":true}],"profiles":[{"stacks":[{"frames":[1],"value":1}]}]}`)
	f.Add(`{"schema_version":"perfgate-report/1","targets":[{"label":"a","commit":"abcdef0"},{"label":"b"},{"label":"c"}],
		"pairings":[{"baselines":["a","c"],"aggregation":"mean","candidate":"b","gated":true}],"policy":{"rules":[{"ceilings":{"time":1}}]},
		"workloads":[{"id":"w","rounds":[{"readings":{"a":{"time":[1,2]},"b":{"time":[3,0]},"c":{"time":[2]}}}]}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		r, err := report.Decode([]byte(text))
		if err != nil {
			return
		}
		for range 2 {
			safeInALog(t, string(render.Markdown(r))+terminal(r)+string(render.CSV(r)))
			_, _, _ = render.JUnit(r), render.Notebook(r), render.PartsOf(r)
			policy.Judge(r)
		}
		for i := range r.Profiles {
			render.Pprof(&r.Profiles[i])
		}
	})
}
