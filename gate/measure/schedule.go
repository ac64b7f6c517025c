package measure

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
)

const (
	// maxWorkers bounds the live workers, however much memory there is.
	maxWorkers = 32
	// pilotAbove is the number of cold workloads from which one worker a target first finds their cost.
	pilotAbove = 12
)

// urgency puts the suspects first, then what is touched and was never measured, then the rest.
func (j *job) urgency() int {
	switch {
	case j.Gross:
		return 3
	case j.Suspicion > 0 && j.Workers < 3*policy.FullRound:
		return 2
	case j.Workers == 0 && !j.workload.Reach.Clear():
		return 1
	default:
		return 0
	}
}

// next plans the most useful round that fits in the time left, or returns nil.
func (m *Meter) next(jobs []*job, stretch, left time.Duration) *round {
	slices.SortStableFunc(jobs, func(a, b *job) int {
		return cmp.Or(cmp.Compare(b.urgency(), a.urgency()), cmp.Compare(b.Suspicion, a.Suspicion))
	})
	for len(jobs) > 0 {
		first := jobs[0]
		r := &round{Meter: m, alone: first.alone(), stretch: stretch}
		var rest []*job
		for _, j := range jobs {
			// Workers with builds of their own are slow to start on many workloads, so they screen none.
			joins := !r.alone && !j.alone() && j.hosts[0].Suite == first.hosts[0].Suite &&
				(j.Workers == 0) == (first.Workers == 0)
			if j == first || joins {
				r.jobs = append(r.jobs, j)
			} else {
				rest = append(rest, j)
			}
		}
		joined := slices.Clone(r.jobs)
		if r.fit(left) {
			return r
		}
		jobs = rest
		// Those that need no other builds may still fit by themselves.
		if plain := slices.DeleteFunc(joined, func(j *job) bool { return j.Rebuild }); len(plain) < len(joined) {
			jobs = slices.Concat(plain, rest)
		}
	}
	return nil
}

// fit chooses the round's hosts and size, and drops jobs until it fits in the time. It reports whether any is left.
func (r *round) fit(left time.Duration) bool {
	// Neither noise nor a change near the limit may use up the budget.
	if !slices.ContainsFunc(r.jobs, func(j *job) bool { return !j.CanWait }) {
		left -= r.budget / 2
	}
	r.chooseHosts()
	r.chooseSize()
	first := r.jobs[0]
	if first.Gross && r.cost() > left/3 {
		r.jobs = slices.DeleteFunc(r.jobs, func(j *job) bool { return !j.Gross })
		r.chooseSize()
		return r.fitSuspects(left)
	}
	if first.Workers > 0 && first.Suspicion > 0 && !first.CanWait {
		return r.fitSuspects(left)
	}
	if first.Workers > 0 {
		r.jobs = r.jobs[:r.fitting(left)]
		return len(r.jobs) > 0
	}
	// Screening keeps half the time for the suspects that it finds. Where scouts have
	// looked at every workload, a full round for some settles more than a thin one for all.
	if fitting := r.fitting(left / 2); fitting > 0 && first.task.Repeats() {
		r.jobs = r.jobs[:fitting]
	}
	for r.size > 1 && r.cost() > left/2 {
		r.size--
	}
	return true
}

// fitSuspects spends whatever time is left on slowdowns that are not yet confirmed.
func (r *round) fitSuspects(left time.Duration) bool {
	unproven := r.jobs[0].Gross && r.jobs[0].Workers < policy.FewestSuspected
	// What loading from source costs is only a guess until one seat has tried it.
	if r.rebuild && r.fromSource() && r.hosts[0].sourceCost == 0 && r.fitting(left) == 0 && !unproven {
		r.jobs, r.size = r.jobs[:1], 1
		return true
	}
	if unproven && r.fitting(left) == 0 {
		r.rebuild = false
	}
	for r.size > 1 && r.fitting(left) == 0 {
		r.size--
	}
	fitting := r.fitting(left)
	if unproven {
		// The estimate may be too high, and the verdict hangs on it.
		fitting = max(fitting, 1)
	}
	r.jobs = r.jobs[:fitting]
	return fitting > 0
}

// fitting counts the first jobs that fit in that time.
func (r *round) fitting(left time.Duration) int {
	all := r.jobs
	defer func() { r.jobs = all }()
	return sort.Search(len(all), func(i int) bool {
		r.jobs = all[:i+1]
		return r.cost() > left
	})
}

// room is how many workers of the jobs' hosts fit in memory at once.
func room(jobs []*job) int {
	fitting := maxWorkers
	for _, j := range jobs {
		for _, host := range j.hosts {
			if host.memory > 0 {
				fitting = min(fitting, int(host.room/host.memory))
			}
		}
	}
	return max(fitting, 2)
}

// chooseHosts takes as many as leave room for three seats, in whole pairs, the least served first.
func (r *round) chooseHosts() {
	var pairs [][]*Host
	for _, j := range r.jobs {
		for _, pair := range j.pairs {
			if !slices.ContainsFunc(pairs, func(known []*Host) bool { return slices.Equal(known, pair) }) {
				pairs = append(pairs, pair)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b []*Host) int { return cmp.Compare(a[0].started, b[0].started) })
	most := max(room(r.jobs)/3, 2)
	for _, pair := range pairs {
		if wider := union(r.hosts, pair); len(wider) <= most {
			r.hosts = wider
		}
	}
	for _, j := range r.jobs {
		j.hosts = nil
		for _, pair := range j.pairs {
			if len(union(r.hosts, pair)) == len(r.hosts) {
				j.hosts = union(j.hosts, pair)
			}
		}
	}
	r.jobs = slices.DeleteFunc(r.jobs, func(j *job) bool { return j.hosts == nil })
}

func (r *round) chooseSize() {
	var sizes []int
	unknown := 0
	r.rebuild = false
	for _, j := range r.jobs {
		sizes = append(sizes, j.size())
		// Items that share a worker convict nothing, and need no other builds.
		r.rebuild = r.rebuild || j.Rebuild && (r.alone || j.task.Repeats())
		if j.task.Cold && r.costs[costKey{j.id, false}] == 0 {
			unknown++
		}
	}
	// A few noisy workloads are cheaper to finish in a round of their own than by enlarging that of all.
	slices.Sort(sizes)
	r.size = sizes[len(sizes)*9/10]
	if !r.alone {
		r.size = min(r.size, max(room(r.jobs)/len(r.hosts), 1))
	}
	if unknown > pilotAbove {
		r.size = 1
	}
}

// cost estimates the wall time of the round.
func (r *round) cost() time.Duration {
	// Workers are given the parallel work side by side, and the serial work one at a time.
	var parallel, serial time.Duration
	for _, host := range r.hosts {
		parallel += r.forAllSeats(host.startup) / time.Duration(1+host.overlap)
		if r.rebuild {
			parallel += r.forAllSeats(r.rebuildCost(host))
		}
	}
	for _, j := range r.jobs {
		for _, host := range j.hosts {
			moreParallel, moreSerial := r.costOn(j, host)
			parallel, serial = parallel+moreParallel, serial+moreSerial
		}
	}
	return parallel/time.Duration(r.slots(r.hosts[0])) + serial
}

func (r *round) forAllSeats(each time.Duration) time.Duration { return time.Duration(r.size) * each }

func (r *round) costOn(j *job, host *Host) (parallel, serial time.Duration) {
	if !j.task.Repeats() {
		all := r.forAllSeats(cmp.Or(r.costs[costKey{j.id, r.alone}], r.costs[costKey{j.id, false}]))
		if r.abreast(j) == 1 {
			return 0, all
		}
		return all, 0
	}
	p := host.paces[j.id]
	if r.rebuild {
		parallel += r.forAllSeats(duration(p.compile))
	}
	if j.warmUp {
		parallel += r.forAllSeats(duration(p.wall))
	}
	stretch := duration(p.wall * float64(max(fit(float64(r.stretch), j.wall), r.fewestSamples(j))))
	if j.sustained {
		parallel += r.forAllSeats(stretch)
	} else if j.checked {
		parallel += stretch
	}
	if j.brief {
		// Sending a turn, and stopping and waking its worker, takes about this many nanoseconds.
		const overhead = 200e3
		turn, fewest := j.briefTurns()
		serial = r.forAllSeats(duration(float64(fewest) * (overhead + p.wall*float64(turn.Samples+turn.Unmeasured))))
	}
	return parallel, serial
}
