package measure

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

const maxTurns = 64

// playTogether starts the whole crew, and has it take turns at one job after another.
func (b *Bench) playTogether(ctx context.Context, c *crew, jobs []*job, done func()) error {
	limit := b.slots * c.overlap()
	if slices.ContainsFunc(jobs, func(j *job) bool { return j.delicate }) {
		limit = 1
	}
	err := each(ctx, c.members, limit, func(ctx context.Context, m *member) error { return b.board(ctx, c, m, jobs) })
	if err != nil {
		return err
	}
	// Extra turns are worth up to the cost of the further round that they may save.
	var spare time.Duration
	for _, m := range c.members {
		spare += m.took / time.Duration(min(limit, len(c.members)))
	}
	spare = min(spare, remaining(ctx)/10)
	processor := b.random.IntN(b.slots)
	for i, job := range jobs {
		used, err := b.takeTurns(ctx, c, job, processor, min(spare, 2*spare/time.Duration(len(jobs)-i)))
		if err != nil {
			return err
		}
		spare -= used
		done()
	}
	// Loading again reports the memory held by now, and proves that the source is still the same.
	return each(ctx, c.members, 1, func(ctx context.Context, m *member) error {
		if !m.session.Alive() {
			return nil
		}
		loaded, err := m.session.Load(ctx)
		m.loaded.Memory = loaded.Memory
		_, err = AsProblem(err)
		return err
	})
}

// takeTurns has the crew run one job, and returns how much of the spare time it used.
func (b *Bench) takeTurns(ctx context.Context, c *crew, j *job, processor int, spare time.Duration) (used time.Duration, err error) {
	members := slices.DeleteFunc(slices.Clone(c.members), func(m *member) bool { return !j.involves(m) || !m.session.Alive() })
	for _, m := range members {
		m.session.Pin(processor, b.pinned && b.abreast(j) == 1)
	}
	// Julia gives memory back when the heap has grown, so the first turn may meet fresh pages, and does not count.
	if j.routine.collect && j.routine.turns > 1 {
		if err := b.takeTurn(ctx, c, j, members, map[*member][]worker.Timing{}); err != nil || c.failed(j.id) {
			return 0, err
		}
	}
	turns := map[*member][]worker.Timing{}
	var needed time.Duration
	for i := 0; i < j.routine.turns || i < maxTurns && used < spare && !j.routine.precise(turns); i++ {
		started := time.Now()
		if err := b.takeTurn(ctx, c, j, members, turns); err != nil || c.failed(j.id) {
			return used, err
		}
		if i == 0 && !j.task.Cold && j.routine.lengthen(turns) {
			clear(turns)
			i--
		}
		if i < j.routine.turns {
			needed += time.Since(started)
		} else {
			used += time.Since(started)
		}
	}
	b.spent[j.id] += needed + used
	round := report.Round{Shared: j.task.Cold}
	for _, m := range members {
		add(&round, m.post.Target.Label, j.routine.reading(turns[m], j.task.Cold))
	}
	b.conclude(j, round, false, needed/time.Duration(max(len(members)/b.abreast(j), 1)))
	return used, nil
}

// takeTurn gives every member one turn, in a new random order and with the same random numbers.
func (b *Bench) takeTurn(ctx context.Context, c *crew, j *job, members []*member, turns map[*member][]worker.Timing) error {
	b.shuffle(members)
	first, seed := len(turns) == 0, b.Seed()
	var mu sync.Mutex
	return each(ctx, members, b.abreast(j), func(ctx context.Context, m *member) error {
		if c.failed(j.id) {
			return nil
		}
		defer m.session.Rest()
		turn := j.turn(m, seed)
		turn.Collect = turn.Collect || first && j.routine.collect
		timing, err := b.take(ctx, m.session, j.id, turn)
		mu.Lock()
		defer mu.Unlock()
		turns[m] = append(turns[m], timing)
		return c.fail(m.post, j.id, err)
	})
}
