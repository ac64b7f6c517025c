package render

import (
	"cmp"
	"slices"
	"strings"
)

// A section is a part of a Markdown report that can be cut item by item.
type section struct {
	// noun names one item in the notice of a cut.
	noun string
	// keep orders the sections by importance: the highest is cut last.
	keep int
	// essential counts the first items that are placed before any other.
	essential  int
	head, foot string
	count      int
	item       func(i int) string

	kept []string
}

// The importance of a section.
const (
	keepDetail = iota
	keepPlot
	keepUnsettled
	keepNote
	keepAccepted
	keepFailure
	keepRegression
)

// paragraph is a section that is kept whole or not at all.
func paragraph(noun string, keep int, text string) *section {
	return &section{noun: noun, keep: keep, count: min(1, len(text)), item: func(int) string { return text }}
}

// folded hides a section behind a summary, which must hold no user's text.
func folded(summary string, s *section) *section {
	s.head = "<details><summary>" + summary + "</summary>\n\n" + s.head
	s.foot += "\n</details>\n"
	return s
}

// grow keeps items, up to n in all, while they fit. It returns the room left.
func (s *section) grow(n, room int) int {
	for len(s.kept) < min(n, s.count) {
		item := s.item(len(s.kept))
		size := len(item)
		if len(s.kept) == 0 {
			size += len("\n") + len(s.head) + len(s.foot)
		}
		if size > room {
			break
		}
		s.kept, room = append(s.kept, item), room-size
	}
	return room
}

// fill gives room to the sections by importance. Nothing is kept at the cost
// of a more important item, except the essential ones.
func fill(sections []*section, room int) (whole bool) {
	ranked := slices.Clone(sections)
	slices.SortStableFunc(ranked, func(a, b *section) int { return cmp.Compare(b.keep, a.keep) })
	for _, s := range ranked {
		s.kept = nil
		room = s.grow(s.essential, room)
	}
	for _, s := range ranked {
		if room = s.grow(s.count, room); len(s.kept) < s.count {
			return false
		}
	}
	return true
}

// cutNotice announces everything that is not kept.
func cutNotice(sections []*section) string {
	var cuts []string
	for _, s := range sections {
		if n := s.count - len(s.kept); n > 0 {
			cuts = append(cuts, number(n)+" of "+counted(s.count, s.noun))
		}
	}
	return "\n> **Cut to fit.** Left out: " + strings.Join(cuts, ", ") + ". `report.json` has everything.\n"
}

// assemble writes a document of at most size bytes.
func assemble(first string, sections []*section, last string, size int) string {
	room, notice := size-len(first)-len(last), ""
	if !fill(sections, room) {
		// The notice is longest when nothing is kept.
		fill(sections, 0)
		if room -= len(cutNotice(sections)); room < 0 {
			return shortest(first, size)
		}
		fill(sections, room)
		notice = cutNotice(sections)
	}
	var b strings.Builder
	b.WriteString(first)
	for _, s := range sections {
		if len(s.kept) > 0 {
			b.WriteString("\n" + s.head)
			for _, item := range s.kept {
				b.WriteString(item)
			}
			b.WriteString(s.foot)
		}
	}
	return b.String() + notice + last
}

// shortest is the first line alone, or else its verdict alone: a line cut
// anywhere else could leave a name outside its code span.
func shortest(first string, size int) string {
	const notice = "\n> **Cut to fit.** `report.json` has everything.\n"
	line, _, _ := strings.Cut(first, "\n")
	verdict, _, _ := strings.Cut(strings.ReplaceAll(line, "**", ""), ":")
	for _, text := range []string{line + "\n" + notice, verdict + "\n" + notice, verdict} {
		if len(text) <= size {
			return text
		}
	}
	return ""
}
