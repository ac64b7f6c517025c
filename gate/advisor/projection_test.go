package advisor

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestPlacesAndQuotationsAreRemovedFromTexts(t *testing.T) {
	r := report.Recommendation{Detail: "x = secret(y)", Location: &report.Location{File: "odd name"}}
	for text, want := range map[string]string{
		"Dispatch at /home/me/Pkg/src/a.jl:12 is slow.":    "Dispatch at [removed] is slow.",
		"See /home/me/My Big Project/src/a.jl:3:9, twice.": "See [removed], twice.",
		`See C:\Users\My Name\Pkg\a.jl now.`:               "See [removed] now.",
		`On \\host\share\Pkg now.`:                         "On [removed] now.",
		"Built in (/tmp/work) and ~/Pkg and ../Other.":     "Built in ([removed]) and [removed] and [removed]",
		"path=/srv/pkg here":                               "path=[removed] here",
		"In parser.jl:40 and lib/fast.f90.":                "In [removed] and [removed].",
		"Under src/internal only.":                         "Under [removed] only.",
		"From https://git.invalid/team/Pkg it came.":       "From [removed] it came.",
		"In odd name:3.":                                   "In [removed].",
		"The line x = secret(y) allocates.":                "The line [removed] allocates.",
		"It threw.\nStacktrace:\n [1] secret()":            "It threw.",
		"It reads ```julia secret()```":                    "It reads",
		"Try JET.jl, AllocCheck.jl or `@code_warntype`.":   "Try [removed], [removed] or `@code_warntype`.",
		"I/O and/or 1.5 bytes / call in parse/floats.":     "I/O and/or 1.5 bytes / call in parse/floats.",
	} {
		if got := publicText(text, r); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestTheProjectionHoldsOnlyItsSixFields(t *testing.T) {
	const want = `[{"id":"a1","rule":"inference.runtime_dispatch","observation":"A call is resolved at run time.",` +
		`"experiment":"Make the field's type concrete.","verification":"Measure again.","limits":["No gain is predicted."]}]`
	if got := encode(project([]report.Recommendation{advice[0], advice[0]}, 1000).rows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestTheProjectionIsBounded(t *testing.T) {
	var many []report.Recommendation
	for i := range 5000 {
		many = append(many, report.Recommendation{ID: fmt.Sprint("r", i), Rule: "rule", Observation: strings.Repeat("é", 5000)})
	}
	p := project(many, 12_000)
	if size := utf8.RuneCountInString(encode(p.rows)); !p.truncated || size > 12_000 || size < 11_000 {
		t.Errorf("the projection has %d characters, truncated %v", size, p.truncated)
	}
}

func TestAnIDThatNamesAPlaceIsSentAsADigest(t *testing.T) {
	const id = "dispatch:src/hidden.jl:7"
	s := serve(t, says(`{"cards":[{"evidence_id":"`+publicID(id)+`","explanation":"Fine."}]}`))
	n := s.completions(t).Narrate(t.Context(), []report.Recommendation{{ID: id, Rule: "rule"}})
	if len(n.Cards) != 1 || n.Cards[0].EvidenceID != id {
		t.Errorf("got %+v, want a card for %s", n, id)
	}
	if body := s.requests()[0].body; strings.Contains(body, "hidden") {
		t.Errorf("the request names the file: %s", body)
	}
}
