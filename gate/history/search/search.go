// Package search finds the commits at which workloads changed, with few comparisons. It is pure: commits
// are numbers from 0, and all that it knows of them comes from a [Comparer].
//
// Each workload has points on the line of commits, and a comparison between each two neighbours. A span
// across which it moved is cut up, until the span is one commit. Those comparisons are rough and only show
// where to look: a step is what a firm comparison of a commit with the one before it confirms.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/policy"
)

// Span is an older commit and a newer one.
type Span struct{ From, To int }

// Question asks how workloads differ across a span.
type Question struct {
	Span
	// Workloads are IDs; nil asks for all that there are.
	Workloads []string
}

// Reading is how one workload differs across a span. It has no changes if the comparison told nothing.
type Reading struct {
	Span
	Workload string
	Firm     bool
	// Flat marks a span that was not measured, since a commit beside it explains all that moved.
	Flat    bool `json:",omitempty"`
	Changes []history.Change
}

// Failure says that a workload does not run at a commit. With no workload, it says that none does.
type Failure struct {
	Commit           int
	Workload, Reason string
}

// Answer is what a [Comparer] found.
type Answer struct {
	Readings []Reading
	Failures []Failure
	Hints
}

// Hints say where to look first. A wrong one costs time, and can hide a change only if that is undone.
type Hints struct {
	// Relevant may list, by workload and in order, the only commits that are likely to change it.
	Relevant map[string][]int
	// Doubtful lists the commits that probably do not build.
	Doubtful []int
}

// Comparer measures commits side by side.
type Comparer interface {
	// Compare answers the questions together. A firm answer is one that a gate would give.
	Compare(ctx context.Context, questions []Question, firm bool) (Answer, error)
}

// Search is the state of one search. It can be saved as JSON, and run again after it was interrupted.
type Search struct {
	// Last is the newest commit, and First the oldest that was not known to be broken when the two were compared.
	First, Last int
	// Samples is the number of commits that are measured even if the two ends agree.
	Samples int
	// Undone lists the spans whose newer commit takes back an edit of the older.
	Undone []Span
	// Doubtful commits are never samples.
	Doubtful []int
	// Tracks are keyed by workload.
	Tracks map[string]*Track
	// Broken says why no workload runs at a commit.
	Broken  map[int]string
	Sampled bool
}

// Track is what is known of one workload.
type Track struct {
	// Points are the commits that cut its line into spans, in order.
	Points   []int
	Readings []Reading
	// Failed says why it does not run at a commit.
	Failed map[int]string
	// Relevant is nil when every commit may change it.
	Relevant []int
	// Tries counts the commits that were tried to find the oldest at which it runs.
	Tries int
}

// New starts a search of the commits from 0 to last.
func New(last int) *Search {
	// A short line is measured in full.
	const fewest = 7
	samples := max(fewest, int(math.Ceil(math.Log2(float64(last+1)))))
	return &Search{Last: last, Samples: samples, Tracks: map[string]*Track{}, Broken: map[int]string{}}
}

// Run searches until nothing is left to ask. It calls progressed after each answer.
func (s *Search) Run(ctx context.Context, comparer Comparer, progressed func()) error {
	for {
		questions, firm := s.next()
		if len(questions) == 0 {
			return nil
		}
		if err := s.ask(ctx, comparer, questions, firm); err != nil {
			return err
		}
		progressed()
	}
}

func (s *Search) ask(ctx context.Context, comparer Comparer, questions []Question, firm bool) error {
	answer, err := comparer.Compare(ctx, questions, firm)
	if err != nil {
		return err
	}
	opening, failed := questions[0].Workloads == nil, false
	for _, f := range answer.Failures {
		known := s.Broken
		if f.Workload != "" && !opening && s.Tracks[f.Workload] == nil {
			continue
		} else if f.Workload != "" {
			known = s.track(f.Workload).Failed
		}
		_, old := known[f.Commit]
		known[f.Commit], failed = f.Reason, failed || !old
	}
	for _, r := range answer.Readings {
		r.Firm = firm
		s.track(r.Workload).note(r)
	}
	s.Doubtful = append(s.Doubtful, answer.Doubtful...)
	for id, commits := range answer.Relevant {
		s.track(id).Relevant = append([]int{}, commits...)
	}
	if len(s.Tracks) == 0 {
		return s.startLater()
	}
	// A new failure may be why a question was passed over. Any other such question must not be asked for ever.
	for _, q := range questions {
		for _, id := range q.Workloads {
			if t := s.track(id); !failed && t.reading(q.Span, firm) == nil {
				t.note(Reading{Span: q.Span, Workload: id, Firm: firm})
			}
		}
	}
	return nil
}

// startLater follows a comparison of the two ends that named no workload.
func (s *Search) startLater() error {
	reason, broken := s.Broken[s.First]
	if !broken {
		return errors.New("no workload has a limit that it could be judged by")
	}
	if s.First == 0 {
		s.First = 1
	} else {
		s.First = (s.First + s.Last + 1) / 2
	}
	if s.First == s.Last {
		return fmt.Errorf("no commit that was tried before the last can be measured: %s", reason)
	}
	return nil
}

func (s *Search) track(id string) *Track {
	if s.Tracks[id] == nil {
		s.Tracks[id] = &Track{Points: slices.Compact([]int{0, s.First, s.Last}), Failed: map[int]string{}}
	}
	return s.Tracks[id]
}

func (s *Search) workloads() []string { return slices.Sorted(maps.Keys(s.Tracks)) }

// next is the questions that are open. The firm ones wait for the others, so that they share their workers.
func (s *Search) next() (questions []Question, firm bool) {
	if len(s.Tracks) == 0 {
		return []Question{{Span: Span{s.First, s.Last}}}, false
	}
	if !s.Sampled {
		s.sample()
	}
	round := &round{Search: s, chosen: map[int]bool{}}
	var rough, confirming []Question
	for _, id := range s.workloads() {
		l := line{round, s.Tracks[id]}
		glances, checks := l.advance()
		rough, confirming = with(rough, id, glances), with(confirming, id, checks)
	}
	if rough != nil {
		return rough, false
	}
	return confirming, true
}

// with adds a workload to the questions about those spans.
func with(questions []Question, id string, spans []Span) []Question {
	for _, span := range spans {
		at, found := slices.BinarySearchFunc(questions, span, func(q Question, span Span) int {
			return cmp.Or(cmp.Compare(q.From, span.From), cmp.Compare(q.To, span.To))
		})
		if !found {
			questions = slices.Insert(questions, at, Question{Span: span})
		}
		questions[at].Workloads = append(questions[at].Workloads, id)
	}
	return questions
}

func (t *Track) note(r Reading) { t.Readings = append(t.Readings, r) }

// reading is the latest of a span, or with firm the latest that is firm. It is nil if there is none.
func (t *Track) reading(span Span, firm bool) *Reading {
	for i := range slices.Backward(t.Readings) {
		if r := &t.Readings[i]; r.Span == span && (r.Firm || !firm) {
			return r
		}
	}
	return nil
}

func (t *Track) addPoints(commits ...int) {
	t.Points = slices.Compact(slices.Sorted(slices.Values(append(t.Points, commits...))))
}

// change is that of one series, or nil.
func (r *Reading) change(series history.Series) *history.Change {
	if r == nil {
		return nil
	}
	for i := range r.Changes {
		if r.Changes[i].Metric == series.Metric {
			return &r.Changes[i]
		}
	}
	return nil
}

// moved reports whether the span may hold a step.
func (r *Reading) moved() bool {
	return slices.ContainsFunc(r.Changes, func(c history.Change) bool { return policy.Promising(c.Log(), c.Limit) })
}

// explains reports whether a part of a span accounts for all that moved across the whole.
func (r *Reading) explains(whole *Reading) bool {
	return !slices.ContainsFunc(whole.Changes, func(c history.Change) bool {
		part := r.change(c.Series)
		// The larger a change, the less closely it is known, but it must not hide another.
		slack := min(math.Abs(c.Log())/10, math.Log1p(c.Limit)/4)
		return part == nil || policy.Promising(max(math.Abs(c.Log()-part.Log())-slack, 0), c.Limit)
	})
}
