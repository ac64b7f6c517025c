package kept

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/version"
)

// Push is one push to the default branch.
type Push struct {
	// Commit is the new tip, and Before the hash of the old one.
	Commit report.Target
	Before string
	Report *report.Report
}

// AnchorPrefix begins the label of the target from which totals are reckoned, in a report that has it.
// The rest is the last release, or else the start of [Store.Origin].
const AnchorPrefix = "since "

// BridgePrefix begins the label of the target that is [Store.Gap].
const BridgePrefix = "after "

// ErrNoResult means that a report says nothing of how its commit changed the workloads.
var ErrNoResult = errors.New("the run did not compare the pushed commit with an earlier one")

// Add records a push, once however often it is given.
func (s *Store) Add(p Push, branch Ancestry) error {
	r := p.Report
	record := Record{Commit: history.NewCommit(p.Commit), Push: Link{Base: p.Before}}
	record.Idle = r.Verdict == report.VerdictNotCompared && len(r.Comparisons) == 0
	own, anchor, bridge := findPairings(p, &record)
	ended := r.Verdict == report.VerdictError || r.Verdict == report.VerdictCancelled
	// An idle record would hide a gap before it from the next push, which can bridge that.
	hides := record.Idle && s.Gap(p.Before) != ""
	if ended || hides || record.Push.Base == "" || own == nil && !record.Idle {
		return ErrNoResult
	}
	var seen []int
	if record.Idle {
		record.Anchor, record.Bridge = nil, nil
	} else {
		s.Package, seen = cmp.Or(r.Package, s.Package), s.learn(r, own)
		record.Push.Rows, record.Note = s.rows(r, own), dependencyNote(r, own)
		workloads := r.WorkloadsByID()
		record.Push.Rows = slices.DeleteFunc(record.Push.Rows, func(row Row) bool {
			return workloads[s.Series[row.series()].WorkloadID] == nil
		})
		if anchor != nil {
			record.Anchor.Rows = s.rows(r, anchor)
		}
		if bridge != nil {
			record.Bridge.Rows = s.rows(r, bridge)
		}
	}
	s.insert(record, branch)
	places := s.places()
	for _, i := range seen {
		series, here := &s.Series[i], places[record.Hash]
		if series.First == "" || here < places[series.First] {
			series.First = record.Hash
		}
		last := places[series.Last]
		if series.Last == "" || !s.Records[here].Dropped && (here > last || s.Records[last].Dropped) {
			series.Last = record.Hash
		}
	}
	return nil
}

// findPairings returns the comparisons behind a record's links, and notes their bases.
func findPairings(p Push, record *Record) (own, anchor, bridge *report.Pairing) {
	r := p.Report
	for i, pairing := range r.Pairings {
		candidate, base := r.Target(pairing.Candidate), r.Target(pairing.Label())
		if candidate == nil || base == nil || candidate.Commit != p.Commit.Commit || base.Problem != nil {
			continue
		}
		if strings.HasPrefix(base.Label, BridgePrefix) {
			bridge, record.Bridge = &r.Pairings[i], &Link{Base: base.Commit}
		}
		if pairing.Gated && base.Commit != candidate.Commit && (own == nil || base.Commit == p.Before) {
			own, record.Push.Base, record.Julia = &r.Pairings[i], cmp.Or(base.Commit, base.Label), candidate.Julia
		}
		if name, ok := strings.CutPrefix(base.Label, AnchorPrefix); ok {
			anchor, record.Anchor = &r.Pairings[i], &Link{Base: cmp.Or(base.Commit, name)}
			if version.Stable(name) != "" {
				record.Anchor.Release = name
			}
		}
	}
	return own, anchor, bridge
}

type seriesKey struct {
	id     string
	metric report.Metric
}

func (s *Store) index() map[seriesKey]int {
	index := make(map[seriesKey]int, len(s.Series))
	for i, series := range s.Series {
		index[seriesKey{series.WorkloadID, series.Metric}] = i
	}
	return index
}

// compared lists the comparisons of a pairing for which both sides were measured.
func compared(r *report.Report, p *report.Pairing) (rows []*report.Comparison) {
	for i, c := range r.Comparisons {
		if c.Baseline == p.Label() && c.Candidate == p.Candidate && c.BaselineValue != nil && c.CandidateValue != nil {
			rows = append(rows, &r.Comparisons[i])
		}
	}
	return rows
}

// learn adds the series that a pairing gates, and returns the index of each.
func (s *Store) learn(r *report.Report, p *report.Pairing) (seen []int) {
	index := s.index()
	for _, c := range compared(r, p) {
		if !c.Gated && !c.TradeOff {
			continue
		}
		i, known := index[seriesKey{c.WorkloadID, c.Metric}]
		if !known {
			i, s.Series = len(s.Series), append(s.Series, Series{})
		}
		change := history.NewChange(r, c)
		s.Series[i].Series, s.Series[i].Limit, seen = change.Series, change.Limit, append(seen, i)
	}
	return seen
}

// rows are those of a pairing, for each series.
func (s *Store) rows(r *report.Report, p *report.Pairing) (rows []Row) {
	found := map[seriesKey]*report.Comparison{}
	for _, c := range compared(r, p) {
		found[seriesKey{c.WorkloadID, c.Metric}] = c
	}
	for i, series := range s.Series {
		row := Row{i, 0, 0, markUnknown}
		if c := found[seriesKey{series.WorkloadID, series.Metric}]; c != nil {
			// A label accepts what its own push did, and not all that has gathered since the anchor.
			accepted := c.Accepted != "" && !strings.HasPrefix(c.Baseline, AnchorPrefix)
			row = newRow(i, new(history.NewChange(r, c)), accepted || c.TradeOff)
		}
		if row != (Row{i}) {
			rows = append(rows, row)
		}
	}
	return rows
}

// dependencyNote names the dependencies whose version a push changed.
func dependencyNote(r *report.Report, p *report.Pairing) string {
	const most = 5
	var changes []string
	for _, d := range r.Dependencies {
		if before, after := d.Versions[p.Label()], d.Versions[p.Candidate]; before != after {
			changes = append(changes, d.Name+" "+cmp.Or(before, "none")+" → "+cmp.Or(after, "none"))
		}
	}
	if len(changes) > most {
		changes = append(changes[:most], fmt.Sprint(len(changes)-most, " more"))
	}
	return strings.Join(changes, ", ")
}

// Origin is the commit before the oldest record; empty while there is none.
func (s *Store) Origin() string {
	if at := slices.IndexFunc(s.Records, func(r Record) bool { return !r.Dropped }); at >= 0 {
		return s.Records[at].Push.Base
	}
	return ""
}

// Gap is the newest commit that has a record, if the one before a push has none. Otherwise it is empty.
func (s *Store) Gap(before string) string {
	for _, r := range slices.Backward(s.Records) {
		if !r.Dropped && s.place(before) < 0 {
			return r.Hash
		}
	}
	return ""
}

// anchorEvery is the number of measured pushes over which the errors of their ratios may gather.
const anchorEvery = 10

// WantsAnchor reports whether the push that follows a commit should also be compared with the anchor,
// which is a release's label or a commit.
func (s *Store) WantsAnchor(before, anchor string) bool {
	if s.place(before) < 0 {
		return true
	}
	places, measured := s.places(), 0
	for i, r := range slices.Backward(s.Records) {
		switch {
		case r.Dropped:
			continue
		case r.Anchor != nil:
			another := cmp.Or(r.Anchor.Release, r.Anchor.Base) != anchor
			return another || len(s.Noticed) > 0 || measured > 0 && s.View().drifted
		case !r.Idle:
			measured++
		}
		unknown := slices.ContainsFunc(r.Push.Rows, func(row Row) bool { return row.mark() == markUnknown })
		born := slices.ContainsFunc(s.Series, func(series Series) bool { return places[series.First] == i })
		if measured >= anchorEvery-1 || unknown || born {
			return true
		}
	}
	return true
}

// Notice notes which series are overdue now, and reports whether any of them is news.
func (s *Store) Notice(v *View) (news bool) {
	told, index := s.Noticed, s.index()
	s.Noticed = nil
	for _, t := range v.Overdue {
		i := index[seriesKey{t.WorkloadID, t.Metric}]
		s.Noticed, news = append(s.Noticed, i), news || !slices.Contains(told, i)
	}
	return news
}
