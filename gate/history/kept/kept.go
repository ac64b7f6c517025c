// Package kept is the history that pushes to the default branch add up to. It holds only ratios that were
// measured side by side, so a change of runner or of Julia makes no step. It is pure.
package kept

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/history"
)

// SchemaVersion names the JSON form of a [Store].
const SchemaVersion = "perfgate-kept/1"

// FileName is that of the store on its branch.
const FileName = "kept.json"

// Store is the results of pushes.
type Store struct {
	SchemaVersion string `json:"schema_version"`
	Package       string `json:"package"`
	// Series are only ever added to, since rows refer to them by their index.
	Series []Series `json:"series"`
	// Records are in the order of the default branch, oldest first, one for a commit.
	Records []Record `json:"records"`
	// Noticed lists the series of whose slowdown since the last release the maintainers have been told.
	Noticed []int `json:"noticed,omitempty"`
}

// Series is one metric of one workload.
type Series struct {
	history.Series
	// Limit is the latest that it was judged by, as a fraction.
	Limit float64 `json:"limit"`
	// First and Last are the commits of the oldest and the newest record that measured it.
	First string `json:"first"`
	Last  string `json:"last"`
}

// Record is the result of one push.
type Record struct {
	history.Commit
	Julia string `json:"julia,omitempty"`
	// Idle is true when nothing needed measuring.
	Idle bool `json:"idle,omitempty"`
	// Dropped is true when a forced push has taken the commit off the branch. It then counts for nothing.
	Dropped bool `json:"dropped,omitempty"`
	// Push is against the commit before the push, and Anchor against the last release or the first commit of all.
	Push   Link  `json:"push"`
	Anchor *Link `json:"anchor,omitempty"`
	// Bridge is against the newest commit that had a record, when the one before the push had none.
	Bridge *Link `json:"bridge,omitempty"`
}

// Link is a comparison of a record's commit with an older one.
type Link struct {
	// Base is the older commit, or the label of a release that has none.
	Base string `json:"base"`
	// Release is such as v1.2.0, when Base is one.
	Release string `json:"release,omitempty"`
	// Span counts the commits since Base; 0 when it is not on the branch.
	Span int `json:"span,omitempty"`
	// Rows leave out the series that did not change at all.
	Rows []Row `json:"rows,omitempty"`
}

// Row is a series' index, the logarithm of its ratio, half the width of that logarithm's 95% interval, and a mark.
// The two logarithms are in ten thousandths. The mark is 0 for none, 1 for a confirmed change past the limit, 2 for
// an accepted one, 3 for a change from zero, 4 for one to zero, and 5 for a series that could not be compared.
type Row [4]int

const (
	markNone = iota
	markConfirmed
	markAccepted
	markFromZero
	markToZero
	markUnknown
)

const scale = 1e4

func (r Row) series() int     { return r[0] }
func (r Row) log() float64    { return float64(r[1]) / scale }
func (r Row) margin() float64 { return float64(r[2]) / scale }
func (r Row) mark() int       { return r[3] }

func newRow(series int, c *history.Change, accepted bool) Row {
	row := Row{series, int(math.Round(c.Log() * scale)), int(math.Ceil(c.Margin() * scale)), markNone}
	switch {
	case c.Log() >= history.ZeroLog:
		return Row{series, 0, 0, markFromZero}
	case c.Log() <= -history.ZeroLog:
		return Row{series, 0, 0, markToZero}
	case accepted:
		row[3] = markAccepted
	case c.Confirmed():
		row[3] = markConfirmed
	}
	return row
}

// Decode reads a store's JSON form.
func Decode(data []byte) (*Store, error) {
	var s Store
	if err := files.DecodeJSON(data, &s); err != nil {
		return nil, err
	}
	if s.SchemaVersion != SchemaVersion {
		return nil, fmt.Errorf("schema_version is %.80q, and this perfgate reads %q", s.SchemaVersion, SchemaVersion)
	}
	unknown := func(series int) bool { return series < 0 || series >= len(s.Series) }
	stray := func(row Row) bool { return unknown(row.series()) }
	if slices.ContainsFunc(s.Noticed, unknown) || slices.ContainsFunc(s.Records, func(r Record) bool {
		return slices.ContainsFunc(r.links(), func(link *Link) bool { return slices.ContainsFunc(link.Rows, stray) })
	}) {
		return nil, errors.New("it refers to a series that it does not list")
	}
	return &s, nil
}

// Encode writes the store's JSON form.
func (s *Store) Encode() ([]byte, error) {
	s.SchemaVersion = SchemaVersion
	data, err := json.Marshal(s)
	return append(data, '\n'), err
}

// Ancestry is the commits of the default branch.
type Ancestry struct {
	// All are oldest first. FirstParents are those of them that are not within a merged branch.
	All, FirstParents []string
}

func (r *Record) links() []*Link {
	return slices.DeleteFunc([]*Link{&r.Push, r.Anchor, r.Bridge}, func(link *Link) bool { return link == nil })
}

// insert puts a record in its place, instead of any of the same commit that reaches no further back.
func (s *Store) insert(record Record, branch Ancestry) {
	heights := make(map[string]int, len(branch.All))
	for i, hash := range branch.All {
		heights[hash] = i + 1
	}
	for _, link := range record.links() {
		for _, hash := range branch.FirstParents {
			if from := heights[link.Base]; from > 0 && from < heights[hash] && heights[hash] <= heights[record.Hash] {
				link.Span++
			}
		}
	}
	if at := s.place(record.Hash); at < 0 {
		s.Records = append(s.Records, record)
	} else if old := s.Records[at]; record.Push.Span >= old.Push.Span {
		record.Anchor, record.Bridge = cmp.Or(record.Anchor, old.Anchor), cmp.Or(record.Bridge, old.Bridge)
		s.Records[at] = record
	}
	// One that is off the branch stays behind the record that it followed.
	previous := 0
	for i := range s.Records {
		r := &s.Records[i]
		r.Dropped = heights[r.Hash] == 0
		previous = cmp.Or(heights[r.Hash], previous)
		heights[r.Hash] = previous
	}
	slices.SortStableFunc(s.Records, func(a, b Record) int { return heights[a.Hash] - heights[b.Hash] })
}

// place is the index of a commit's record, or -1.
func (s *Store) place(hash string) int {
	return slices.IndexFunc(s.Records, func(r Record) bool { return r.Hash == hash })
}

func (s *Store) places() map[string]int {
	places := make(map[string]int, len(s.Records))
	for i := range s.Records {
		places[s.Records[i].Hash] = i
	}
	return places
}
