// Package measure decides who runs what, and when. Scouts first find each
// workload's pace; then rounds of fresh workers take turns at the workloads that
// the policy has not settled. It records what happens, and judges none of it.
package measure

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Worker is what measuring needs of a [suite.Session].
type Worker interface {
	Declare(ctx context.Context, task *suite.Task) error
	Load(ctx context.Context) (worker.Loaded, error)
	Take(ctx context.Context, timeout time.Duration, id string, turn worker.Turn) (worker.Timing, error)
	Collect(ctx context.Context, timeout time.Duration, full bool) (worker.Collection, error)
	KeepMemory(ctx context.Context) (bool, error)
	Pin(core int) bool
	Rest()
	Alive() bool
	Close()
}

// Machine starts workers.
type Machine interface {
	Start(ctx context.Context, site worker.Site, seed uint32) (Worker, error)
	// Rebuild returns the site with a new build of its package.
	Rebuild(ctx context.Context, site worker.Site) (worker.Site, error)
}

// Julia is the real [Machine].
type Julia struct{}

// Start implements [Machine].
func (Julia) Start(ctx context.Context, site worker.Site, seed uint32) (Worker, error) {
	session, err := suite.Open(ctx, site, seed)
	if err != nil {
		return nil, err
	}
	if err := session.OnlyMeasure(ctx); err != nil {
		session.Close()
		return nil, fmt.Errorf("a worker could not start: %s", err.Error())
	}
	return session, nil
}

// Rebuild implements [Machine].
func (Julia) Rebuild(ctx context.Context, site worker.Site) (worker.Site, error) {
	return site.Rebuilt(ctx)
}

// Host is the part of a plan that one site runs.
type Host struct {
	Site worker.Site
	// Suite names the hosts whose workers can meet in a round.
	Suite string
	// Tasks are keyed by workload ID. A task's own ID is what its workers know it by.
	Tasks map[string]*suite.Task

	// paces holds what the scout found for each task that repeats.
	paces map[string]pace
	// memory is the most bytes that one of its workers has held, and room what all workers may hold.
	memory, room float64
	// startup is how long a worker takes to be ready, and started how many there have been.
	startup time.Duration
	started int
	// overlap is how many more can start on the processor of one, since loading mostly waits.
	overlap int
	// builds holds the depots of further builds of its package, and buildsUsed how many each workload has run on.
	builds     map[int]string
	buildsUsed map[string]int
	// sourceCost is what loading from source adds to a start, or 0 until that has been tried.
	sourceCost time.Duration
	// needsBuilds is true once loading from source has not worked.
	needsBuilds bool
}

// NewHost has no tasks yet.
func NewHost(site worker.Site, suiteName string) *Host {
	return &Host{
		Site: site, Suite: suiteName,
		Tasks: map[string]*suite.Task{}, paces: map[string]pace{},
		builds: map[int]string{}, buildsUsed: map[string]int{},
	}
}

// Label is that of the host's target.
func (h *Host) Label() string { return h.Site.Target.Label }

// Evals is the number of evaluations that suits a sample of a workload, or 0 if the scout did not find it.
func (h *Host) Evals(id string) int { return h.paces[id].evals }

// FirstCall is the nanoseconds by which the scout's first call of a workload was slower than its later ones.
func (h *Host) FirstCall(id string) float64 { return h.paces[id].compile }

// Holds notes the memory that one of its workers has come to hold.
func (h *Host) Holds(loaded worker.Loaded) {
	h.memory, h.room = max(h.memory, loaded.Memory), loaded.Room
}

// StartsTasks reports whether the scout saw the workload run tasks.
func (h *Host) StartsTasks(id string) bool { return h.paces[id].tasks }

// Find returns the host on which a target runs a workload, or nil.
func Find(hosts []*Host, label, id string) *Host {
	for _, host := range hosts {
		if host.Label() == label && host.Tasks[id] != nil {
			return host
		}
	}
	return nil
}

// Meter gathers the evidence of one run.
type Meter struct {
	// Tick is called now and then during a round, when no evidence is being written. It may be nil.
	Tick func()

	machine Machine
	random  *rand.Rand
	// cores are physical ones, for timing, and processors are all that there are, for starting.
	cores, processors int
	budget            time.Duration
	// idleRounds counts the latest rounds that brought neither evidence nor a confirmed failure.
	idleRounds int

	mu sync.Mutex
	// unconfirmed holds the failures that scouts met, and problems the confirmed ones that are not yet recorded.
	unconfirmed map[*Host]map[string]failure
	problems    map[step]report.Problem
	// flaky holds the failure of each workload that then passed in a worker of its own.
	flaky map[string]report.Problem
	// passedAlone marks the hosts on which it did so.
	passedAlone map[step]bool
	// longest holds the longest that each step took where it ended, by target label.
	longest map[stepName]map[string]time.Duration
	// costs holds the time of one worker's part in a workload that has no pace.
	costs map[costKey]time.Duration
	// spent holds the wall time of each workload's turns.
	spent map[string]time.Duration
	aids  []report.Aid
}

// step is a workload on a host.
type step struct {
	host *Host
	id   string
}

type costKey struct {
	id    string
	alone bool
}

// NewMeter starts a run.
func NewMeter(machine Machine, seed uint32, budget time.Duration) *Meter {
	return &Meter{
		machine: machine, random: rand.New(rand.NewPCG(uint64(seed), 0)), budget: budget,
		cores: worker.Cores(), processors: runtime.GOMAXPROCS(0),
		unconfirmed: map[*Host]map[string]failure{}, problems: map[step]report.Problem{},
		flaky: map[string]report.Problem{}, passedAlone: map[step]bool{},
		longest: map[stepName]map[string]time.Duration{},
		costs:   map[costKey]time.Duration{}, spent: map[string]time.Duration{},
	}
}

// Cost is the wall time that measuring a workload has taken, less the start of any workers that it shared.
func (m *Meter) Cost(id string) time.Duration { return m.spent[id] }

// slots is how many of a host's workers can be timed at once without sharing a core.
func (m *Meter) slots(host *Host) int { return max(m.cores/host.Site.Threads, 1) }

// noteAid records that an aid was in use, if it was.
func (m *Meter) noteAid(aid report.Aid, used bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if used && !slices.Contains(m.aids, aid) {
		m.aids = append(m.aids, aid)
	}
}

func (m *Meter) tick() {
	if m.Tick != nil {
		m.Tick()
	}
}
