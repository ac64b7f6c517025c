package advisor

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// maxFieldChars bounds each text of a row, so that one cannot crowd out the rest.
const maxFieldChars = 600

// row is all that an advisor learns of one recommendation.
type row struct {
	ID           string   `json:"id"`
	Rule         string   `json:"rule"`
	Observation  string   `json:"observation"`
	Experiment   string   `json:"experiment"`
	Verification string   `json:"verification"`
	Limits       []string `json:"limits"`
}

// projection is the advice as an advisor sees it.
type projection struct {
	rows []row
	// known maps each row's id to that of its recommendation.
	known     map[string]string
	truncated bool
}

// project takes each distinct recommendation, in order, until the JSON of the
// rows would pass the limit.
func project(advice []report.Recommendation, maxChars int) projection {
	p, size := projection{rows: []row{}, known: map[string]string{}}, len("[")
	for _, r := range advice {
		next := row{
			ID: publicID(r.ID), Rule: publicID(r.Rule), Observation: publicText(r.Observation, r),
			Experiment: publicText(r.Experiment, r), Verification: publicText(r.Verification, r), Limits: []string{},
		}
		if _, repeated := p.known[next.ID]; repeated {
			continue
		}
		for _, limit := range r.Limits {
			next.Limits = append(next.Limits, publicText(limit, r))
		}
		if size += utf8.RuneCountInString(encode(next)) + len(","); size > maxChars {
			p.truncated = true
			break
		}
		p.rows, p.known[next.ID] = append(p.rows, next), r.ID
	}
	return p
}

// encode gives the JSON of a value that always has one.
func encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return strings.TrimSpace(text.String())
}

const (
	removed = "[removed]"
	// inPath is a character that does not end a path in running text.
	inPath = "[^\\s\"'`()<>,;]"
	// sourceEnding is the end of a source or project file's name.
	sourceEnding = `\.(?:jl|ji|toml|json|log|so|c|cpp|h|py)\b(?::\d+)*`
	// pathStart begins an absolute or plainly relative path, or an address.
	pathStart = `(?:[A-Za-z]+:|~\w*|\.\.?)?[/\\]`
)

var (
	plainID = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`)
	// The first group of each pattern is the text before the path.
	paths = []*regexp.Regexp{
		// Folders may have spaces in their names, so this runs on to the file's name.
		regexp.MustCompile(`(^|[^\w/\\])` + pathStart + `\S.*?` + sourceEnding),
		regexp.MustCompile(`(^|[^\w/\\])(?:` + pathStart + `|(?:src|ext|test)[/\\])` + inPath + `+`),
		regexp.MustCompile(`()` + inPath + `+` + sourceEnding),
		regexp.MustCompile(`()` + inPath + `+[/\\]` + inPath + `*\.[A-Za-z]\w*(?::\d+)*`),
	}
)

// publicText is a text without the places and quotations in it. The rules
// write none there, but advice may come from a saved or imported file.
func publicText(text string, r report.Recommendation) string {
	if detail := strings.TrimSpace(r.Detail); detail != "" {
		text = strings.ReplaceAll(text, detail, removed)
	}
	// Logs, stack traces and listings start on a line of their own, or in a fence.
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	text, _, _ = strings.Cut(text, "```")
	text = clip(text, 4*maxFieldChars)
	if r.Location != nil && r.Location.File != "" {
		text = strings.ReplaceAll(text, r.Location.File, "file.jl")
	}
	for _, path := range paths {
		text = path.ReplaceAllString(text, "${1}"+removed)
	}
	return clip(strings.TrimSpace(text), maxFieldChars)
}

// publicID is the id itself, or a digest of one that could name a place.
func publicID(id string) string {
	if plainID.MatchString(id) && publicText(id, report.Recommendation{}) == id {
		return id
	}
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(id)))
}
