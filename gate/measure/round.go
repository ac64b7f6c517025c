package measure

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// round is a set of fresh workers and the jobs that they do.
type round struct {
	*Meter
	jobs  []*job
	hosts []*Host
	// size is the number of seats. Each has one worker of every host, and random numbers of its own.
	size int
	// alone is true for a single job whose every sample has a process to itself.
	alone bool
	// rebuild is true when each worker has a build of the package to itself.
	rebuild bool
	// stretch is the length of a sustained one.
	stretch time.Duration

	// lanes is the number of cores on which stretches are taken at once.
	lanes   int
	members []*member
	// startup is the time that starting them all took.
	startup time.Duration

	lock     sync.Mutex
	failures map[step]failure
	// void marks the jobs whose readings in this round do not count.
	void map[*job]bool
}

// member is one worker of a round. Its Worker is nil until it has started.
type member struct {
	Worker
	host *Host
	// seat counts from 0.
	seat int
	seed uint32
	// In a rebuilt round it loads the package from its source, or else from one of its host's builds.
	fromSource bool
	build      int
	loaded     worker.Loaded
	// taken holds its turns at each job.
	taken map[*job][]worker.Turn
}

func (m *member) evals(j *job) int { return cmp.Or(m.host.Tasks[j.id].Evals, j.evals) }

// play runs the round, and adds its evidence to the workloads.
func (r *round) play(ctx context.Context) (err error) {
	r.seat()
	if r.rebuild {
		r.assignBuilds()
	}
	if r.alone {
		err = r.playAlone(ctx, r.jobs[0])
	} else {
		err = r.playTogether(ctx)
	}
	var closing sync.WaitGroup
	for _, m := range r.members {
		m.host.started++
		if m.Worker != nil {
			closing.Go(m.Close)
		}
	}
	closing.Wait()
	if err != nil && !OutOfBudget(ctx) {
		return err
	}
	return errors.Join(err, r.confirmFailures(ctx))
}

// seat lists the workers that the jobs need, without starting them.
func (r *round) seat() {
	r.failures, r.void = map[step]failure{}, map[*job]bool{}
	r.lanes = min(r.slots(r.hosts[0]), r.size)
	if slices.ContainsFunc(r.jobs, func(j *job) bool { return j.flaky }) {
		r.lanes = 1
	}
	for i, j := range r.jobs {
		j.seat = i % (r.size - r.size%r.lanes)
	}
	for seat := range r.size {
		seed := r.random.Uint32()
		for _, host := range r.hosts {
			m := &member{host: host, seat: seat, seed: seed, taken: map[*job][]worker.Turn{}}
			if slices.ContainsFunc(r.jobs, func(j *job) bool { return j.involves(m) }) {
				r.members = append(r.members, m)
			}
		}
	}
}

// alive lists the live workers that take part in a job or, with nil, in any.
func (r *round) alive(j *job) []*member {
	return slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool {
		return m.Worker == nil || !m.Alive() || j != nil && !j.involves(m)
	})
}

// each calls do for the members in a new random order, at most limit at a time.
// Side by side they go seat by seat, so that the budget's end leaves whole pairs.
func (r *round) each(ctx context.Context, members []*member, limit int, do func(context.Context, *member) error) error {
	members = slices.Clone(members)
	r.lock.Lock()
	r.random.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	r.lock.Unlock()
	if limit == 1 {
		for _, m := range members {
			if err := do(ctx, m); err != nil {
				return err
			}
		}
		return nil
	}
	slices.SortStableFunc(members, func(a, b *member) int { return cmp.Compare(a.seat, b.seat) })
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(limit)
	for _, m := range members {
		group.Go(func() error { return do(ctx, m) })
	}
	return group.Wait()
}

func (r *round) playTogether(ctx context.Context) error {
	started := time.Now()
	if err := r.each(ctx, r.members, r.startingAtOnce(), r.start); err != nil {
		return err
	}
	r.startup = time.Since(started)
	if r.jobs[0].task.Cold {
		return r.playShared(ctx)
	}
	// Stretches come first, while the allocator is as a plain program has it.
	sustained := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !j.sustained && !j.checked })
	if err := r.playStretches(ctx, sustained); err != nil {
		return err
	}
	r.tick()
	if err := r.playBrief(ctx, slices.DeleteFunc(slices.Clone(r.jobs),
		func(j *job) bool { return !j.brief })); err != nil {
		return err
	}
	// Loading again reports the memory held by now, and proves that the source is still the same.
	for _, m := range r.alive(nil) {
		loaded, err := m.Load(ctx)
		if err == nil {
			m.host.Holds(loaded)
		} else if _, err := report.AsProblem(err, report.StepSuite); err != nil {
			return err
		}
	}
	return nil
}

// startingAtOnce is more than one to a processor where loading mostly waits.
func (r *round) startingAtOnce() int {
	if slices.ContainsFunc(r.jobs, func(j *job) bool { return j.flaky }) {
		return 1
	}
	overlap := slices.MinFunc(r.hosts, func(a, b *Host) int { return cmp.Compare(a.overlap, b.overlap) }).overlap
	return r.processors * (1 + overlap)
}

// start starts a worker, loads the jobs that it takes part in and warms them up.
func (r *round) start(ctx context.Context, m *member) error {
	jobs := slices.DeleteFunc(slices.Clone(r.jobs), func(j *job) bool { return !j.involves(m) })
	// forJobs does something for each job that is still going, while the worker lives.
	forJobs := func(at report.Step, do func(*job) error) error {
		for _, j := range jobs {
			if m.Worker != nil && !m.Alive() {
				break
			}
			if !r.failed(j) {
				if err := r.fail(j, m, do(j), at); err != nil {
					return err
				}
			}
		}
		return nil
	}
	site, err := r.siteOf(ctx, m)
	if err != nil {
		return forJobs(report.StepPackage, func(*job) error { return err })
	}
	started := time.Now()
	if m.Worker, err = r.machine.Start(ctx, site, m.seed); err != nil {
		return err
	}
	defer m.Rest()
	if err := forJobs(report.StepSuite, func(j *job) error { return m.Declare(ctx, m.host.Tasks[j.id]) }); err != nil {
		return err
	}
	if !m.Alive() {
		return nil
	}
	if m.loaded, err = m.Load(ctx); err != nil {
		for _, j := range jobs {
			if err := r.fail(j, m, err, report.StepSuite); err != nil {
				return err
			}
		}
		return nil
	}
	r.noteStart(m, site, time.Since(started))
	// The order of compiling decides where code lies.
	if r.rebuild {
		rand.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })
	}
	return forJobs(report.StepRun, func(j *job) (err error) {
		if j.warmUp {
			_, err = r.takeOne(ctx, j, m, worker.Turn{Evals: j.evals, Samples: 1})
		}
		return err
	})
}

func (r *round) pin(j *job, members []*member, core int) {
	if j.blocks || j.hosts[0].Site.Threads > 1 {
		core = worker.AnyCore
	}
	for _, m := range members {
		r.noteAid(report.AidPinning, m.Pin(core))
	}
}

// takeTurn gives every member one turn, with the random numbers that the rest of its seat has in it.
// It adds that to their turns.
func (r *round) takeTurn(
	ctx context.Context, j *job, members []*member, limit int, turn worker.Turn, turns map[*member][]worker.Timing,
) error {
	var mu sync.Mutex
	return r.each(ctx, members, limit, func(ctx context.Context, m *member) error {
		mu.Lock()
		turn := turn
		turn.Seed = uint32(1 + len(turns[m]))
		mu.Unlock()
		timing, err := r.takeOne(ctx, j, m, turn)
		mu.Lock()
		defer mu.Unlock()
		if err == nil && !r.failed(j) {
			turns[m] = append(turns[m], timing)
		}
		return err
	})
}

// takeOne gives a member a turn, whose seed counts from that of its seat. A failure is noted, and is no error.
func (r *round) takeOne(ctx context.Context, j *job, m *member, turn worker.Turn) (worker.Timing, error) {
	if r.failed(j) {
		return worker.Timing{}, nil
	}
	defer m.Rest()
	turn.Evals, turn.Seed = m.evals(j), m.seed+turn.Seed
	m.taken[j] = append(m.taken[j], turn)
	started := time.Now()
	timing, err := r.take(ctx, step{m.host, j.id}, m, turn)
	r.lock.Lock()
	r.spent[j.id] += time.Since(started)
	r.lock.Unlock()
	return timing, r.fail(j, m, err, report.StepRun)
}

// keep adds the readings of the seats that are whole to the workload's evidence.
func (r *round) keep(j *job, evidence report.Round, readings map[*member]reading) {
	if r.failed(j) {
		return
	}
	evidence.Rebuilt, evidence.Paired, evidence.Readings = r.rebuild, true, map[string]report.Readings{}
	for seat := range r.size {
		members := slices.DeleteFunc(slices.Clone(r.members), func(m *member) bool {
			return m.seat != seat || readings[m] == nil
		})
		if len(members) < len(j.hosts) {
			continue
		}
		for _, m := range members {
			add(&evidence, m.host.Label(), readings[m])
		}
	}
	if len(evidence.Readings) > 0 {
		j.workload.Rounds = append(j.workload.Rounds, evidence)
	}
}

// add appends one worker's values to a round.
func add(round *report.Round, label string, values reading) {
	if round.Readings[label] == nil {
		round.Readings[label] = report.Readings{}
	}
	for metric, value := range values {
		round.Readings[label][metric] = append(round.Readings[label][metric], value)
	}
}

// fail notes a job's failure, which voids its round, and returns any other error.
func (r *round) fail(j *job, m *member, err error, at report.Step) error {
	problem, err := report.AsProblem(err, at)
	if problem == nil {
		return err
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.void[j] = true
	if m.fromSource {
		// Few packages are ever loaded in this way, so it is tried again with real builds.
		m.host.needsBuilds = true
	} else {
		r.failures[step{m.host, j.id}] = failure{problem, m.seed, m.taken[j]}
	}
	return nil
}

func (r *round) failed(j *job) bool {
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.void[j]
}

// confirmFailures has every host of a job that failed do the same, since whether
// the baseline can, and how quickly, decides what the failure means. Those go first.
func (r *round) confirmFailures(ctx context.Context) (err error) {
	others, failed := map[*Host]map[string]failure{}, map[*Host]map[string]failure{}
	for _, host := range r.hosts {
		others[host], failed[host] = map[string]failure{}, map[string]failure{}
	}
	for _, j := range r.jobs {
		at := slices.IndexFunc(j.hosts, func(host *Host) bool { return r.failures[step{host, j.id}].problem != nil })
		if at < 0 {
			continue
		}
		first := r.failures[step{j.hosts[at], j.id}]
		for _, host := range j.hosts {
			if own, ok := r.failures[step{host, j.id}]; ok {
				failed[host][j.id] = own
			} else {
				others[host][j.id] = failure{seed: first.seed, turns: first.turns}
			}
		}
	}
	for _, open := range []map[*Host]map[string]failure{others, failed} {
		for _, host := range r.hosts {
			err = errors.Join(err, r.confirm(ctx, host, open[host]))
		}
	}
	return err
}
