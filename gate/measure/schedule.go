package measure

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const (
	// maxCrew bounds the live workers, however much memory there is.
	maxCrew = 32
	// pilotAbove is the number of cold workloads from which one worker a target first finds their cost.
	pilotAbove = 12
	// idleTime is about what a call that does nothing takes, in nanoseconds.
	idleTime = 2.5
)

// scheduler chooses the next round from what the policy still needs.
type scheduler struct {
	*Bench
	report    *report.Report
	workloads map[string]*report.Workload
	groups    []*Group
}

// next plans the most useful round that fits in the time left, or returns nil.
func (s *scheduler) next(needs []policy.Need, left time.Duration) *roundPlan {
	for len(needs) > 0 {
		first := needs[0]
		i := slices.IndexFunc(s.groups, func(g *Group) bool { return g.declares(first.WorkloadID) })
		peers := needs[:1]
		if i >= 0 {
			group := s.groups[i]
			if !s.wantsSolitude(group, first) {
				peers = slices.DeleteFunc(slices.Clone(needs), func(n policy.Need) bool { return !group.declares(n.WorkloadID) || s.wantsSolitude(group, n) })
			}
			if plan := s.plan(group, peers, left); plan != nil {
				return plan
			}
		}
		tried := map[string]bool{}
		for _, need := range peers {
			tried[need.WorkloadID] = true
		}
		needs = slices.DeleteFunc(slices.Clone(needs), func(n policy.Need) bool { return tried[n.WorkloadID] })
	}
	return nil
}

func (g *Group) declares(id string) bool {
	return slices.ContainsFunc(g.Posts, func(p *Post) bool { return p.Tasks[id] != nil })
}

// wantsSolitude reports whether each sample needs a process of its own. A test
// item does once it is a suspect, or has failed among others.
func (s *scheduler) wantsSolitude(g *Group, need policy.Need) bool {
	w := s.workloads[need.WorkloadID]
	post := g.post(need.Pairs[0][0])
	if post == nil || post.Tasks[w.ID] == nil {
		return false
	}
	// One pair of workers is enough to suspect only a gross slowdown.
	const gross = 0.5
	task := post.Tasks[w.ID]
	return task.Standalone != nil || task.Cold && (s.delicate[w.ID] != nil ||
		need.Suspicion > gross || need.Suspicion > 0 && need.Workers >= policy.FullRound ||
		slices.ContainsFunc(w.Rounds, func(r report.Round) bool { return !r.Shared }))
}

// plan fits the needs of one group into a round.
func (s *scheduler) plan(g *Group, needs []policy.Need, left time.Duration) *roundPlan {
	// Neither noise nor a change near the limit may use up the budget.
	if !slices.ContainsFunc(needs, func(n policy.Need) bool { return !n.Lingers }) {
		left -= s.budget / 2
	}
	r := &roundPlan{alone: s.wantsSolitude(g, needs[0])}
	seats := g.seats()
	r.posts = g.choosePosts(needs, max(seats/3, 2))
	screening, unknown := false, 0
	var sizes []int
	for _, need := range needs {
		j := s.job(g, r.posts, need)
		if j == nil {
			continue
		}
		r.jobs = append(r.jobs, j)
		screening = screening || need.Workers == 0
		sizes = append(sizes, need.Size)
		r.recompile = r.recompile || need.Subtle && !j.task.Cold
		if j.task.Cold && s.costs[costKey{j.id, r.alone}] == 0 {
			unknown++
		}
	}
	if len(r.jobs) == 0 {
		return nil
	}
	// A few noisy workloads are cheaper to finish in a round of their own than by enlarging that of all.
	slices.Sort(sizes)
	if r.size = sizes[len(sizes)*9/10]; !r.alone {
		r.size = min(r.size, max(seats/max(len(r.posts), 1), 1))
	}
	if unknown > pilotAbove {
		r.size = 1
	}
	r.recompile = r.recompile && !screening && s.cost(r) < left/2
	// Everything is screened, however thinly, with time kept for the suspects.
	for screening && r.size > 1 && s.cost(r) > left/2 {
		r.size--
	}
	// After that, a full round for some settles more than a thin one for all.
	if all := r.jobs; !screening {
		fits := sort.Search(len(all), func(i int) bool { r.jobs = all[:i+1]; return s.cost(r) > left })
		r.jobs = all[:fits]
	}
	if len(r.jobs) == 0 {
		return nil
	}
	s.order(r)
	return r
}

// order shuffles the jobs, so that none always follows another. Test items keep their own order.
func (s *scheduler) order(r *roundPlan) {
	if r.jobs[0].task.Cold {
		position := map[string]int{}
		for i, w := range s.report.Workloads {
			position[w.ID] = i
		}
		slices.SortFunc(r.jobs, func(a, b *job) int { return cmp.Compare(position[a.id], position[b.id]) })
		return
	}
	s.random.Shuffle(len(r.jobs), func(i, j int) { r.jobs[i], r.jobs[j] = r.jobs[j], r.jobs[i] })
}

// seats is how many of the group's workers fit in memory at once.
func (g *Group) seats() int {
	seats := maxCrew
	for _, post := range g.Posts {
		if post.memory > 0 {
			seats = min(seats, int(post.room/post.memory))
		}
	}
	return max(seats, 2)
}

// choosePosts takes up to most targets, in whole pairs, the least served first.
func (g *Group) choosePosts(needs []policy.Need, most int) []*Post {
	var pairs [][]*Post
	for _, need := range needs {
		for _, labels := range need.Pairs {
			pair := g.posts(labels)
			if pair != nil && !slices.ContainsFunc(pairs, func(known []*Post) bool { return slices.Equal(known, pair) }) {
				pairs = append(pairs, pair)
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b []*Post) int { return cmp.Compare(a[0].started, b[0].started) })
	var chosen []*Post
	for _, pair := range pairs {
		if wider := union(chosen, pair); len(wider) <= most {
			chosen = wider
		}
	}
	return chosen
}

// posts is nil unless the group has every target.
func (g *Group) posts(labels []string) []*Post {
	posts := make([]*Post, len(labels))
	for i, label := range labels {
		if posts[i] = g.post(label); posts[i] == nil {
			return nil
		}
	}
	return posts
}

func union(posts, more []*Post) []*Post {
	posts = slices.Clone(posts)
	for _, post := range more {
		if !slices.Contains(posts, post) {
			posts = append(posts, post)
		}
	}
	return posts
}

// job is the need's part in a round of those posts, or nil if it has none.
func (s *scheduler) job(g *Group, present []*Post, need policy.Need) *job {
	j := &job{id: need.WorkloadID, workload: s.workloads[need.WorkloadID], glance: need.Glance, delicate: s.delicate[need.WorkloadID] != nil}
	for _, labels := range need.Pairs {
		pair := g.posts(labels)
		if !slices.ContainsFunc(pair, func(p *Post) bool { return !slices.Contains(present, p) || !p.canRun(j.id) }) {
			j.posts = union(j.posts, pair)
		}
	}
	if len(j.posts) == 0 {
		return nil
	}
	if j.task = j.posts[0].Tasks[j.id]; !j.task.Repeats() {
		j.routine = routine{evals: 1, samples: 1, turns: 1, collect: true, whole: true}
		return j
	}
	paces := make([]pace, len(j.posts))
	for i, post := range j.posts {
		if paces[i] = post.paces[j.id]; paces[i].evals > 1 && paces[i].time < idleTime {
			j.workload.Note("On " + post.Target.Label + " it takes no longer than an empty call, so the compiler has probably " +
				"optimised its work away. Pass its input as $(Ref(x))[] or through set-up.")
		}
	}
	gates := policy.Gates(s.report.Policy, j.workload)
	_, timeGC := gates[report.MetricGCTime]
	j.routine = agree(paces, j.task.Evals > 0, timeGC)
	j.routine.precision = cmp.Or(gates[report.MetricTime], policy.DefaultLimit) / 8
	taken := j.routine.turns * policy.FullRound
	j.routine.samples = max(j.routine.samples, (j.task.Samples+taken-1)/taken)
	return j
}

// canRun is false for a task that the scout did not reach.
func (p *Post) canRun(id string) bool {
	task := p.Tasks[id]
	_, paced := p.paces[id]
	return task != nil && (paced || !task.Repeats())
}

// cost estimates the wall time of a round.
func (s *scheduler) cost(r *roundPlan) time.Duration {
	var spread, serial time.Duration
	for _, post := range r.posts {
		spread += post.startup / time.Duration(1+post.overlap)
	}
	for _, j := range r.jobs {
		each := cmp.Or(s.costs[costKey{j.id, r.alone}], j.routine.cost()) * time.Duration(len(j.posts))
		if r.recompile {
			spread += j.routine.compile * time.Duration(len(j.posts))
		}
		if j.routine.warmUp {
			spread += j.routine.sample * time.Duration(j.routine.samples*len(j.posts))
		}
		if s.abreast(j) > 1 {
			spread += each
		} else {
			serial += each
		}
	}
	return time.Duration(r.size) * (spread/time.Duration(s.slots) + serial)
}
