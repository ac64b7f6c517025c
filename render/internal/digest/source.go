package digest

import (
	"io/fs"
	"iter"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

var (
	commitHash = regexp.MustCompile(`^[0-9a-f]{7,64}$`)
	// webAddress admits nothing that could end a link in Markdown or HTML.
	webAddress = regexp.MustCompile(`^https?://[\w.:-]+(/[\w./%~+=&?#-]*)?$`)
)

// WebURL is the address if it is safe to link to, and otherwise empty.
func WebURL(address string) string {
	if !webAddress.MatchString(address) {
		return ""
	}
	return address
}

// Commit is the target's hash, or empty when it has no well-formed one.
func Commit(t *report.Target) string {
	if t == nil || !commitHash.MatchString(t.Commit) {
		return ""
	}
	return t.Commit
}

// Link is the web address of a line of a target's source. It is empty for a
// file outside the repository, and for edits that no commit holds.
func (d *Digest) Link(target string, at report.Location) string {
	t := d.Target(target)
	if Commit(t) == "" || t.Dirty || !fs.ValidPath(at.File) || strings.ContainsAny(at.File, `:\`) {
		return ""
	}
	parts := strings.Split(at.File, "/")
	for i, part := range parts {
		parts[i] = strings.ReplaceAll(url.QueryEscape(part), "+", "%20")
	}
	link := strings.TrimSuffix(d.Run.SourceURL, "/") + "/blob/" + t.Commit + "/" + strings.Join(parts, "/")
	if at.Line > 0 {
		link += "#L" + strconv.Itoa(at.Line)
	}
	return WebURL(link)
}

// Place writes a location as FILE:LINE.
func Place(at report.Location) string {
	if at.Line <= 0 {
		return at.File
	}
	return at.File + ":" + strconv.Itoa(at.Line)
}

// Stacks yields the profile's stacks that have a weight and name only frames
// that exist.
func Stacks(p *report.Profile) iter.Seq[report.Stack] {
	return func(yield func(report.Stack) bool) {
		for _, s := range p.Stacks {
			sound := s.Value > 0 && len(s.Frames) > 0
			for _, i := range s.Frames {
				sound = sound && i >= 0 && i < len(p.Frames)
			}
			if sound && !yield(s) {
				return
			}
		}
	}
}
