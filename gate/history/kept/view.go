package kept

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// View is what the records add up to.
type View struct {
	History *history.History
	// Trends has each series that is still measured, with its change since the anchor.
	Trends []history.Trend
	// Overdue are those that the latest direct comparison confirmed to be past their limit, less what was accepted.
	Overdue []history.Trend

	// drifted is true when the chain of pushes puts some series past its limit.
	drifted bool
}

// level is where a series stands at a commit. All but known are logarithms.
type level struct {
	known bool
	value float64
	// margin is that of value, and drift the part of it that has gathered since the anchor's commit.
	margin, drift float64
	// accepted and stepped add up the accepted changes so far, and all that were confirmed.
	accepted, stepped float64
}

// chain follows the records from the oldest.
type chain struct {
	*Store
	history *history.History
	levels  []level
	points  [][]history.Point
	// bases holds the levels at each commit that a later link returns to.
	bases map[string][]level
	// anchored is the latest record that has an anchor.
	anchored *Record
	// atAnchor holds the levels there.
	atAnchor []level
}

// View adds up the records that are on the branch.
func (s *Store) View() *View {
	c := &chain{
		Store: s, history: &history.History{Package: s.Package, Commits: []history.Commit{{Hash: s.Origin()}}},
		levels: make([]level, len(s.Series)), points: make([][]history.Point, len(s.Series)),
	}
	c.findBases()
	places, born := s.places(), map[int][]int{}
	for i, series := range s.Series {
		born[places[series.First]] = append(born[places[series.First]], i)
	}
	var newborn []int
	// commits gives the newest commit of the history as of each record.
	julia, lastMeasured, commits := "", 0, make([]int, len(s.Records))
	for i := range s.Records {
		r := &s.Records[i]
		if newborn = append(newborn, born[i]...); !r.Dropped {
			c.follow(r, newborn, julia)
			if newborn, julia = nil, cmp.Or(r.Julia, julia); !r.Idle {
				lastMeasured = i
			}
		}
		commits[i] = len(c.history.Commits) - 1
	}
	v := &View{History: c.history}
	for i, series := range s.Series {
		if !c.levels[i].known {
			continue
		}
		end := commits[places[series.Last]]
		if places[series.Last] >= lastMeasured {
			end = len(c.history.Commits) - 1
			c.trend(v, i)
		}
		c.total(i, end)
	}
	c.history.Sort()
	slices.SortStableFunc(v.Overdue, func(a, b history.Trend) int { return cmp.Compare(b.Harm(), a.Harm()) })
	return v
}

func (c *chain) findBases() {
	c.bases = map[string][]level{}
	want := func(hash string) { c.bases[hash] = make([]level, len(c.Series)) }
	previous := c.Origin()
	for _, r := range c.Records {
		if r.Dropped {
			continue
		}
		for _, link := range r.links() {
			if (link == r.Anchor || link.Base != previous) && c.bases[link.Base] == nil {
				want(link.Base)
			}
		}
		previous = r.Hash
	}
}

// follow moves the levels on to a record's commit. julia is the version that ran the record before.
func (c *chain) follow(r *Record, newborn []int, julia string) {
	h := c.history
	previous, commit := len(h.Commits)-1, r.Commit
	notes := []string{commit.Note}
	if julia != "" && r.Julia != "" && r.Julia != julia {
		notes = append(notes, fmt.Sprintf("Julia %s → %s", julia, r.Julia))
	}
	link := r.Push
	if link.Base != h.Commits[previous].Hash && !r.Idle {
		if r.Bridge != nil && (r.Bridge.Base == h.Commits[previous].Hash || c.placed(r.Bridge.Base)) {
			link = *r.Bridge
		}
		if link.Base != r.Push.Base || !c.placed(link.Base) {
			notes = append(notes, "the push before it has no record")
		}
		if link.Base != h.Commits[previous].Hash && c.placed(link.Base) {
			link = c.rebased(link, h.Commits[previous].Hash)
		}
	}
	commit.Note = strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
	h.Commits = append(h.Commits, commit)
	for _, i := range newborn {
		c.levels[i], c.points[i] = level{known: true}, []history.Point{{At: previous, Ratio: 1}}
		if base := c.bases[r.Push.Base]; base != nil {
			base[i] = c.levels[i]
		}
	}
	for _, row := range link.Rows {
		c.push(link, row)
	}
	if r.Anchor != nil {
		c.anchor(r)
	}
	if base := c.bases[r.Hash]; base != nil {
		copy(base, c.levels)
	}
}

// placed reports whether any level is known at a commit.
func (c *chain) placed(hash string) bool {
	return slices.ContainsFunc(c.bases[hash], func(l level) bool { return l.known })
}

// rebased takes from a link what has been recorded since its base, so that nothing counts twice.
func (c *chain) rebased(link Link, previous string) Link {
	rest := Link{Base: previous}
	for i, row := range c.everyRow(link) {
		if base := c.bases[link.Base][i]; base.known && row.mark() < markFromZero {
			change := c.change(i, base.value+row.log()-c.levels[i].value, row.margin())
			if row.mark() != markNone && change.PastLimit() {
				confirm(&change)
			}
			row = newRow(i, &change, change.Confirmed() && row.mark() == markAccepted)
		}
		rest.Rows = append(rest.Rows, row)
	}
	return rest
}

// everyRow has one for each series, also for those that did not change.
func (c *chain) everyRow(link Link) []Row {
	rows := make([]Row, len(c.Series))
	for i := range rows {
		rows[i] = Row{i}
	}
	for _, row := range link.Rows {
		rows[row.series()] = row
	}
	return rows
}

func (c *chain) push(link Link, row Row) {
	l := &c.levels[row.series()]
	if !l.known || row.mark() == markUnknown {
		return
	}
	l.value += row.log()
	l.margin, l.drift = math.Hypot(l.margin, row.margin()), math.Hypot(l.drift, row.margin())
	if row.mark() == markAccepted {
		l.accepted += row.log()
	}
	if row.mark() != markNone {
		l.stepped += row.log()
		step := history.Step{
			Change: c.change(row.series(), row.log(), row.margin()),
			Commit: c.history.Commits[len(c.history.Commits)-1],
			Since:  link.Base, Span: max(link.Span, 1), Accepted: row.mark() == markAccepted,
		}
		if row.mark() == markFromZero {
			step.Ratio, step.Interval = nil, nil
		} else if row.mark() == markToZero {
			step.Ratio, step.Interval = new(0.0), nil
		}
		confirm(&step.Change)
		c.history.Steps = append(c.history.Steps, step)
	}
	c.plot(row.series(), row.mark() != markNone)
}

// anchor replaces the chained levels by those that a direct comparison gives.
func (c *chain) anchor(r *Record) {
	base := c.bases[r.Anchor.Base]
	for i, row := range c.everyRow(*r.Anchor) {
		l := &c.levels[i]
		switch {
		case !l.known || row.mark() >= markFromZero:
			continue
		case base[i].known:
			l.value, l.margin = base[i].value+row.log(), math.Hypot(base[i].margin, row.margin())
		default:
			// The anchor's commit has no record, so this comparison is what places it.
			base[i] = level{known: true, value: l.value - row.log(), margin: math.Hypot(l.margin, row.margin())}
			// What came before the series was kept, perhaps under another name, may have been accepted.
			base[i].accepted, base[i].stepped = base[i].value, base[i].value
			if before := c.atAnchor; before != nil && before[i].known {
				base[i].accepted, base[i].stepped = before[i].accepted, before[i].stepped
			}
		}
		l.drift = row.margin()
		c.plot(i, false)
	}
	c.anchored, c.atAnchor = r, slices.Clone(c.levels)
	for i := range c.history.Commits {
		if commit := &c.history.Commits[i]; commit.Hash == r.Anchor.Base {
			commit.Release = r.Anchor.Release
		}
	}
}

// plot adds a point at the newest commit, unless it would not be told from the one before.
func (c *chain) plot(series int, always bool) {
	const visible = 0.005
	l, points := c.levels[series], c.points[series]
	point := history.NewPoint(len(c.history.Commits)-1, l.value, l.margin)
	switch last := &points[len(points)-1]; {
	case last.At == point.At:
		*last = point
	case always || math.Abs(point.Ratio/last.Ratio-1) > visible || math.Abs(point.Margin-last.Margin) > visible:
		c.points[series] = append(points, point)
	}
}

// change takes logarithms. It is not confirmed.
func (c *chain) change(series int, value, margin float64) history.Change {
	change := history.Change{
		Series: c.Series[series].Series, Limit: c.Series[series].Limit, Status: report.StatusUnchanged,
		Ratio: new(math.Exp(value)), Interval: &[2]float64{math.Exp(value - margin), math.Exp(value + margin)},
	}
	if change.PastLimit() {
		change.Status = report.StatusInconclusive
	}
	return change
}

func confirm(change *history.Change) {
	if change.Status = report.StatusImproved; change.Harm() > 0 {
		change.Status = report.StatusRegressed
	}
}

// total adds a series to the history, as far as the commit at end.
func (c *chain) total(series, end int) {
	l, points := c.levels[series], c.points[series]
	if points[len(points)-1].At < end {
		points = append(points, history.NewPoint(end, l.value, l.margin))
	}
	total := history.Total{Change: c.change(series, l.value, l.margin), Points: points}
	c.history.Totals = append(c.history.Totals, total)
}

// trend adds what a series has done since the anchor.
func (c *chain) trend(v *View, series int) {
	l, base, since := c.levels[series], level{}, c.history.Commits[c.points[series][0].At].Hash
	if r := c.anchored; r != nil && c.bases[r.Anchor.Base][series].known {
		base, since = c.bases[r.Anchor.Base][series], cmp.Or(r.Anchor.Release, r.Anchor.Base)
	}
	// worse reports whether a change is past the limit, for the worse.
	worse := func(value float64) bool {
		change := c.change(series, value, 0)
		return change.PastLimit() && change.Harm() > 0
	}
	const recent = 16
	points := c.points[series]
	trend := history.Trend{
		Change: c.change(series, l.value-base.value, l.drift), Since: since,
		Recent: slices.Clone(points[max(len(points)-recent, 0):]),
	}
	v.Trends = append(v.Trends, trend)
	drifted := worse(l.value - base.value - (l.accepted - base.accepted))
	v.drifted = v.drifted || drifted
	if c.anchored == nil {
		return
	}
	link, then := c.anchored.Anchor, c.atAnchor[series]
	at, found := slices.BinarySearchFunc(link.Rows, series, func(row Row, i int) int { return row.series() - i })
	if !found || link.Rows[at].mark() != markConfirmed && link.Rows[at].mark() != markAccepted {
		// A comparison that settles nothing is no repair.
		if drifted && slices.Contains(c.Noticed, series) {
			v.Overdue = append(v.Overdue, trend)
		}
		return
	}
	row := link.Rows[at]
	trend.Change = c.change(series, row.log(), row.margin())
	confirm(&trend.Change)
	if row.mark() == markConfirmed && worse(row.log()) && worse(row.log()-(then.accepted-base.accepted)) {
		v.Overdue = append(v.Overdue, trend)
	}
	if worse(row.log()) && worse(row.log()-(then.stepped-base.stepped)) {
		c.history.Creep = append(c.history.Creep, history.Step{
			Change: trend.Change, Commit: c.anchored.Commit, Since: link.Base, Span: link.Span,
		})
	}
}
