// Package measure decides who runs what, and when. Scouts first find each
// workload's pace; then rounds of fresh workers take turns at the workloads
// that the policy has not settled.
package measure

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Post is one target's part in a group: where its workers start and what they can run.
type Post struct {
	worker.Site
	// Tasks are keyed by workload ID.
	Tasks map[string]*suite.Task
	// paces holds what the scout found for each task that takes turns.
	paces map[string]pace
	// memory is the most bytes that one of its workers has held, and room what all workers may hold.
	memory, room float64
	// startup is how long a worker takes to be ready, and started how many there have been.
	startup time.Duration
	started int
	// overlap is how many more can start on the processor of one, since loading mostly waits.
	overlap int
}

// Group is the targets of one format, whose workloads can share workers.
type Group struct {
	Posts []*Post
}

func (g *Group) post(label string) *Post {
	for _, post := range g.Posts {
		if post.Target.Label == label {
			return post
		}
	}
	return nil
}

// ErrBudget is the cause of a context that ended because the run's budget did.
var ErrBudget = errors.New("the budget ran out")

// Bench gathers the evidence of one run.
type Bench struct {
	// Progress is told how the run is going. It may be nil.
	Progress func(report.Progress)

	random *rand.Rand
	// slots is how many workers can run at once without sharing a processor.
	slots int
	// pinned is false when workers have several threads.
	pinned bool
	budget time.Duration

	mu sync.Mutex
	// problems holds the confirmed failures, by workload ID and target label.
	problems map[string]map[string]report.Problem
	// delicate marks the workloads that failed in company and passed in a second worker.
	delicate map[string]*report.Problem
	// costs holds the time of one sample of the workloads that have no pace.
	costs map[costKey]time.Duration
	// spent holds the wall time of each workload's turns.
	spent map[string]time.Duration
}

type costKey struct {
	id    string
	alone bool
}

// NewBench starts a run whose workers have that many threads.
func NewBench(seed uint32, threads int, budget time.Duration) *Bench {
	return &Bench{
		random:   rand.New(rand.NewPCG(uint64(seed), 0)),
		slots:    max(runtime.GOMAXPROCS(0)/threads, 1),
		pinned:   threads == 1,
		budget:   budget,
		problems: map[string]map[string]report.Problem{},
		delicate: map[string]*report.Problem{},
		costs:    map[costKey]time.Duration{},
		spent:    map[string]time.Duration{},
	}
}

// Slots is how many workers can run at once without sharing a processor.
func (b *Bench) Slots() int { return b.slots }

// Cost is the wall time that measuring a workload has taken, less the start of any workers that it shared.
func (b *Bench) Cost(id string) time.Duration { return b.spent[id] }

// Seed draws a seed for workers that must see the same random numbers.
func (b *Bench) Seed() uint32 { return b.random.Uint32() }

func (b *Bench) progress(p report.Progress) {
	if b.Progress != nil {
		b.Progress(p)
	}
}

// remaining is the time left of the budget.
func remaining(ctx context.Context) time.Duration {
	deadline, _ := ctx.Deadline()
	return time.Until(deadline)
}
