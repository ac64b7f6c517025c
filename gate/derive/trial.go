package derive

// Each call is tried on every side before it is measured: for effects, for errors, and with larger inputs.

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// omission is why a call is not measured. It follows a number of calls.
type omission string

const (
	hasEffects    omission = "with effects on files, processes or the network"
	prints        omission = "with printed output"
	notReplayable omission = "that cannot be replayed"
	differs       omission = "whose behaviour changed or is new"
	tooSlow       omission = "too slow to repeat"
	notWritable   omission = "that cannot be written out on their own"
	noTime        omission = "for lack of time"
)

// side is what a trial showed of a call at one site.
type side struct {
	recording string
	omitted   omission
	// error is the first line of the last one that it threw.
	error   string
	mutates bool
	// firstCall is the processor time of its first evaluation, which is mostly compiling.
	firstCall float64
	// answers holds [attempt.Answer] for each size that it was grown to.
	answers map[int]string
	// holds is what the test's assertion said, or nil.
	holds *bool
	// growth begins with the test's own inputs.
	growth []report.Point
}

// sizes rise slowly at first, since the work may grow as a factorial does.
var sizes = []int{4, 5, 6, 7, 8, 10, 12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096}

// The bounds on a trial. Times are in nanoseconds for one evaluation.
const (
	largeEnough = 2e6
	tooLarge    = 3e8
	mostBytes   = 32 << 20
	// growthTimeout is for one size, and allows for compiling what only a larger input reaches.
	growthTimeout = 15 * time.Second
)

// trial tries calls at one site, in a new worker whenever one has ended the last.
type trial struct {
	*derivation
	site    int
	calls   []*call
	session *suite.Session
}

func (t *trial) close() {
	if t.session != nil {
		t.session.Close()
	}
}

func (t *trial) open(ctx context.Context) (err error) {
	if t.session != nil && t.session.Alive() {
		return nil
	}
	t.close()
	site := t.Sites[t.site]
	site.Image = ""
	if t.session, err = suite.Open(ctx, site, seed); err != nil {
		return err
	}
	printed := filepath.Join(t.folder, fmt.Sprint("printed-", t.site))
	begin := worker.Request{"begin-trials", printed, strconv.FormatBool(t.portable)}
	for _, c := range t.calls {
		begin = append(begin, c.sides[t.site].recording)
	}
	extend := worker.Request{"extend", "trial.jl", juliaSource("trial", "text", "export")}
	if err = t.session.Declare(ctx, &suite.Task{Declare: []worker.Request{extend, begin}}); err != nil {
		// No call may be tried in a worker that allows effects.
		t.close()
	}
	return err
}

// endedByEffect matches the end of a worker by SIGSYS, or with the status that stands for it.
var endedByEffect = regexp.MustCompile(`bad system call|exit status 159`)

type attempt struct {
	Size               int
	Time, Bytes, First float64
	Mutates, Prints    bool
	// Answer is the result if that only accepts or rejects the input, as false and nothing do.
	Answer string
	Holds  *bool
}

func (t *trial) attempt(
	ctx context.Context, c *call, size int, timeout time.Duration,
) (a attempt, why omission, err error) {
	if err = t.open(ctx); err == nil {
		err = t.session.Call(ctx, timeout, worker.Request{"try-call", c.sides[t.site].recording, strconv.Itoa(size)}, &a)
	}
	switch problem, err := report.AsProblem(err, report.StepRun); {
	case problem == nil && a.Prints:
		return a, prints, err
	case problem == nil:
		return a, "", err
	case problem.Cause == report.CauseTimeout:
		return a, tooSlow, nil
	case problem.Cause == report.CauseCrashed && endedByEffect.MatchString(problem.Message):
		return a, hasEffects, nil
	default:
		c.sides[t.site].error, _, _ = strings.Cut(problem.Message, "\n")
		return a, notReplayable, nil
	}
}

// try runs a call with the test's own inputs, and then with larger ones for as long as that is cheap.
func (t *trial) try(ctx context.Context, c *call, until time.Time) error {
	s := &c.sides[t.site]
	if time.Now().After(until) {
		s.omitted = noTime
		return nil
	}
	a, why, err := t.attempt(ctx, c, 0, min(t.Sites[t.site].Timeout, time.Until(until)+growthTimeout))
	if s.omitted = why; why != "" || err != nil {
		return err
	}
	s.holds, s.mutates, s.growth = a.Holds, a.Mutates, []report.Point{{Size: a.Size, Time: a.Time}}
	s.firstCall, s.answers = a.First, map[int]string{}
	if a.Size == 0 || t.ownSizes {
		return nil
	}
	for _, size := range sizes {
		if size <= s.growth[0].Size || t.site > 0 && !c.sides[0].ran(size) {
			continue
		}
		if a.Bytes > mostBytes || !affordable(s.growth, size) || time.Now().After(until) {
			break
		}
		// An error may only mean that this size does not suit it. Anything worse ends the growth.
		switch a, why, err = t.attempt(ctx, c, size, growthTimeout); {
		case why == "" && err == nil:
			s.mutates, s.growth = s.mutates || a.Mutates, append(s.growth, report.Point{Size: size, Time: a.Time})
			s.answers[size] = a.Answer
		case why == tooSlow && t.site == 0:
			t.notes = append(t.notes, fmt.Sprintf("With %d elements, %s gave no answer within %v on %s, "+
				"so it was judged on fewer.", size, c.Label, growthTimeout, t.Sites[0].Target.Label))
			return err
		case why != notReplayable || !t.session.Alive():
			return err
		}
	}
	return nil
}

// affordable reports whether a size is still needed, and is not foreseen to take too long.
func affordable(growth []report.Point, size int) bool {
	last := growth[len(growth)-1]
	power := 2.0
	if len(growth) > 1 {
		power = max(growth[len(growth)-2].PowerTo(last), 1)
	}
	foreseen := last.Time * math.Pow(float64(size)/float64(last.Size), power)
	// Three sizes are the fewest that show how it grows.
	return (last.Time < largeEnough || len(growth) < 3) && foreseen < tooLarge
}

// ran reports whether the side ran inputs of that length.
func (s *side) ran(size int) bool {
	return slices.ContainsFunc(s.growth, func(p report.Point) bool { return p.Size == size })
}

// tryOnLead tries calls in their order until each goal has enough, and returns those that ran.
func (d *derivation) tryOnLead(ctx context.Context, calls []*call) (ran []*call, err error) {
	t := &trial{derivation: d, calls: calls}
	defer t.close()
	served := map[int]int{}
	for _, c := range calls {
		if d.Named == nil && (served[c.goal] >= triedForGoal || len(ran) >= mostTried) {
			continue
		}
		if err := t.try(ctx, c, d.until(afterLeadTrials)); err != nil {
			return nil, err
		}
		if c.sides[0].omitted == "" {
			ran = append(ran, c)
			served[c.goal]++
		}
	}
	return ran, nil
}
