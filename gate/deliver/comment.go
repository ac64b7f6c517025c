package deliver

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/render"
)

// A comment is a hidden line, then a banner while it is out of date, then the report.
const (
	markerEnd   = " -->\n"
	bannerStart = "> [!WARNING]\n> **Out of date.** "
	// bannerRoom is kept free, so that a full comment can still take the banner.
	bannerRoom = 1000
)

// Claim says which run a comment belongs to.
type Claim struct {
	Run     int64 `json:"run"`
	Attempt int64 `json:"attempt"`
	// Head is the pull request's commit that the run is for.
	Head string `json:"head"`
}

// marker is the content of the hidden line.
type marker struct {
	Claim
	Ledger Ledger `json:"ledger,omitzero"`
}

// Thread is one run's access to the comment for one key on one pull request.
type Thread struct {
	Client *github.Client
	Pull   int
	Key    string
	// Author is the login under which the comment is written.
	Author string
	Claim  Claim
	// Tip is the pull request's head as it is now.
	Tip string
}

func (t *Thread) sticky() github.Sticky {
	return github.Sticky{Pull: t.Pull, Author: t.Author, Marker: "<!-- perfgate:" + url.QueryEscape(t.Key) + " "}
}

// split takes a comment apart. A hidden line that was damaged counts as empty.
func (t *Thread) split(body string) (m marker, text string) {
	// Editing a comment in a browser changes its line ends.
	body = strings.ReplaceAll(body, "\r\n", "\n")
	hidden, text, _ := strings.Cut(strings.TrimPrefix(body, t.sticky().Marker), markerEnd)
	if json.Unmarshal([]byte(hidden), &m) != nil {
		m = marker{}
	}
	if strings.HasPrefix(text, bannerStart) {
		_, text, _ = strings.Cut(text, "\n\n")
	}
	return m, text
}

// hide writes the hidden line. JSON escapes ">", so nothing in it can end the line early.
func (t *Thread) hide(ledger Ledger) string {
	data, _ := json.Marshal(marker{t.Claim, ledger})
	return t.sticky().Marker + string(data) + markerEnd
}

// outranked reports whether the comment belongs to a newer run than this one.
// Runs are numbered in order, and repeating one keeps its number.
func (t *Thread) outranked(by Claim) bool {
	switch {
	case by.Head != t.Claim.Head && by.Head == t.Tip:
		return true
	case by.Run == t.Claim.Run:
		return by.Attempt > t.Claim.Attempt
	case by.Head == t.Claim.Head && t.Claim.Attempt > 1:
		return false
	default:
		return by.Run > t.Claim.Run
	}
}

// Ledger reads the comment's ledger; nil if there is no comment.
func (t *Thread) Ledger(ctx context.Context) (*Ledger, error) {
	comment, err := t.Client.Find(ctx, t.sticky())
	if comment == nil {
		return nil, err
	}
	m, _ := t.split(comment.Body)
	return &m.Ledger, nil
}

// MarkOutdated says on an existing comment that this run is under way.
func (t *Thread) MarkOutdated(ctx context.Context, runURL string) error {
	_, err := t.Client.Revise(ctx, t.sticky(), func(present string) string {
		m, text := t.split(present)
		if present == "" || m.Claim == t.Claim || t.outranked(m.Claim) {
			return ""
		}
		banner := fmt.Sprintf("[A newer run](%s), for %s, has not reported yet.\n\n", runURL, render.Escape(fmt.Sprintf("%.7s", t.Claim.Head)))
		return t.hide(m.Ledger) + bannerStart + banner + text
	})
	return err
}

// Post writes the comment, unless a newer run has claimed it. The function
// text renders the report in at most so many bytes. A ledger replaces the
// comment's own; nil keeps it.
func (t *Thread) Post(ctx context.Context, text func(maxBytes int) string, ledger *Ledger) (comment *github.Comment, written bool, err error) {
	comment, err = t.Client.Revise(ctx, t.sticky(), func(present string) string {
		m, _ := t.split(present)
		if written = present == "" || !t.outranked(m.Claim); !written {
			return ""
		}
		if ledger != nil {
			m.Ledger = ledger.after(m.Ledger)
		}
		hidden := t.hide(m.Ledger)
		return hidden + text(github.MaxCommentBytes-bannerRoom-len(hidden))
	})
	return comment, written && err == nil, err
}
