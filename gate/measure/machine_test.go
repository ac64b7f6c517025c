package measure

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// call is one evaluation in a simulated worker.
type call struct {
	*fakeWorker
	id string
	// number counts the workload's evaluations in this worker, from 1.
	number int
	turn   worker.Turn
}

func (c call) candidate() bool { return c.site.Target.Label == "new" }

// throws and hangs stand for a call's time.
const (
	throws = time.Duration(-1)
	hangs  = 1000 * time.Hour
)

// machine is a simulated one with two cores, on which time passes only while every worker is busy.
type machine struct {
	// cost gives the time of a call.
	cost      func(call) time.Duration
	workloads int
	task      suite.Task
	startup   time.Duration
	build     time.Duration
	budget    time.Duration
	// scouted, unless it is 0, is how many workloads the scouts have time for.
	scouted int
	// refusesSource is true for a package that loads only once it is precompiled.
	refusesSource bool

	mu                   sync.Mutex
	live, mostLive, made int
	took                 time.Duration
}

type fakeWorker struct {
	machine *machine
	site    worker.Site
	seed    uint32
	// build is the same for the workers that share one, and speed is the process's own for life.
	build        string
	speed        float64
	calls        map[string]int
	loaded, dead bool
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (m *machine) Start(ctx context.Context, site worker.Site, seed uint32) (Worker, error) {
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.live++
	m.mostLive = max(m.mostLive, m.live)
	w := &fakeWorker{machine: m, site: site, seed: seed, build: site.Env.Depot, calls: map[string]int{}}
	w.speed = math.Pow(noise(site.Target.Label, seed), 0.02)
	if site.FromSource {
		w.build = fmt.Sprint(site.Target.Label, seed)
	}
	return w, nil
}

func (m *machine) Rebuild(ctx context.Context, site worker.Site) (worker.Site, error) {
	m.mu.Lock()
	m.made++
	site.Env.Depot = fmt.Sprint("build ", m.made)
	m.mu.Unlock()
	return site, sleep(ctx, m.build)
}

func (w *fakeWorker) Declare(context.Context, *suite.Task) error { return nil }

func (w *fakeWorker) Load(ctx context.Context) (worker.Loaded, error) {
	loaded := worker.Loaded{Memory: 1, Room: 24, FromSource: w.site.FromSource}
	if w.site.FromSource && w.machine.refusesSource {
		return loaded, &report.Problem{Cause: report.CauseThrew, Message: "not from source"}
	}
	if w.loaded {
		return loaded, nil
	}
	w.loaded = true
	return loaded, sleep(ctx, w.machine.startup)
}

func (w *fakeWorker) Take(
	ctx context.Context, timeout time.Duration, id string, turn worker.Turn,
) (worker.Timing, error) {
	var wall time.Duration
	for range turn.Evals * turn.Samples {
		w.calls[id]++
		cost := w.machine.cost(call{w, id, w.calls[id], turn})
		if cost == throws {
			return worker.Timing{}, &report.Problem{Cause: report.CauseThrew, Message: "it threw"}
		}
		wall += time.Duration(float64(cost) * w.speed)
	}
	if err := sleep(ctx, min(wall, timeout)); err != nil {
		return worker.Timing{}, err
	}
	if wall > timeout {
		w.dead = true
		return worker.Timing{}, &report.Problem{Cause: report.CauseTimeout, Message: "no answer", Seconds: timeout.Seconds()}
	}
	all := float64(wall)
	return worker.Timing{Time: all / float64(turn.Evals*turn.Samples), Wall: all, Timed: all}, nil
}

func (w *fakeWorker) Collect(context.Context, time.Duration, bool) (worker.Collection, error) {
	return worker.Collection{}, nil
}
func (w *fakeWorker) KeepMemory(context.Context) (bool, error) { return true, nil }
func (w *fakeWorker) Pin(int) bool                             { return true }
func (w *fakeWorker) Rest()                                    {}
func (w *fakeWorker) Alive() bool                              { return !w.dead }

func (w *fakeWorker) Close() {
	w.machine.mu.Lock()
	defer w.machine.mu.Unlock()
	w.machine.live--
}

// run gates the target "new" on the baselines, or on "old", as the pipeline does. The workloads are "0", "1" and so on.
func (m *machine) run(t *testing.T, baselines ...string) *report.Report {
	t.Helper()
	r := &report.Report{}
	if baselines == nil {
		baselines = []string{"old"}
	}
	if m.budget == 0 {
		m.budget = 10 * time.Minute
	}
	for i := range max(m.workloads, 1) {
		w := m.task.Workload
		w.ID, w.Name, w.Guarded, w.Metrics = fmt.Sprint(i), fmt.Sprint(i), true, []report.Metric{report.MetricTime}
		r.Workloads = append(r.Workloads, w)
	}
	var hosts []*Host
	for _, label := range append(baselines, "new") {
		site := worker.Site{Target: report.Target{Label: label}, Threads: 1, Timeout: 2 * time.Minute, BuildTime: m.build}
		site.Env.Depot = label
		host := NewHost(site, "suite")
		for _, w := range r.Workloads {
			task := m.task
			task.Workload = w
			host.Tasks[w.ID] = &task
		}
		r.Targets, hosts = append(r.Targets, site.Target), append(hosts, host)
		if label != "new" {
			r.Pairings = append(r.Pairings, report.Pairing{Baselines: []string{label}, Candidate: "new", Gated: true})
		}
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeoutCause(t.Context(), m.budget, ErrBudget)
		defer cancel()
		meter, started := NewMeter(m, 1, m.budget), time.Now()
		meter.cores, meter.processors = 2, 2
		var scouts sync.WaitGroup
		for _, host := range hosts {
			scouts.Go(func() { m.scout(ctx, meter, host, r.Workloads[:cmp.Or(m.scouted, len(r.Workloads))]) })
		}
		scouts.Wait()
		m.mostLive = 0
		_ = meter.Confirm(ctx, hosts)
		meter.Record(r.WorkloadsByID())
		for round := meter.Next(ctx, hosts, r); round != nil; round = meter.Next(ctx, hosts, r) {
			if err := round.Play(ctx); err != nil {
				t.Fatal(err)
			}
		}
		m.took = time.Since(started)
	})
	policy.Judge(r)
	if m.live != 0 || m.took > m.budget {
		t.Errorf("%d workers are left after %v", m.live, m.took)
	}
	return r
}

func (m *machine) scout(ctx context.Context, meter *Meter, host *Host, workloads []report.Workload) {
	var w Worker
	for _, workload := range workloads {
		if w == nil || !w.Alive() {
			next, err := m.Start(ctx, host.Site, 1)
			if err != nil {
				return
			}
			defer next.Close()
			loaded, _ := next.Load(ctx)
			meter.Loaded(host, loaded, m.startup)
			w = next
		}
		if host.Tasks[workload.ID].Repeats() {
			_ = meter.Scout(ctx, host, w, workload.ID, 1)
		}
	}
}

func row(t *testing.T, r *report.Report, id string) report.Comparison {
	t.Helper()
	for _, c := range r.Comparisons {
		if c.WorkloadID == id {
			return c
		}
	}
	t.Fatalf("there is no row for %s", id)
	return report.Comparison{}
}

func wantVerdict(t *testing.T, r *report.Report, want report.Verdict) {
	t.Helper()
	if c := r.Comparisons[0]; r.Verdict != want {
		t.Fatalf("the run is %s, want %s; the first row is %s after %d workers: %s", r.Verdict, want, c.Status, c.Workers,
			c.Reason)
	}
}

// sides is a cost that is the same for every workload and call.
func sides(before, after time.Duration) func(call) time.Duration {
	return func(c call) time.Duration {
		if c.candidate() {
			return after
		}
		return before
	}
}
