package kept_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/history"
	"github.com/perfgate-jl/perfgate/gate/history/kept"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

type times = map[string]float64

// project is a default branch whose commits have known times. Its first commit is the release v1.0.0.
type project struct {
	*testing.T
	store    *kept.Store
	mainline []string
	times    map[string]times
	release  report.Target
	julia    string
	// bias is added to the logarithm of each ratio of a push.
	bias     func() float64
	accepted bool
}

func newProject(t *testing.T, first times) *project {
	p := &project{T: t, store: &kept.Store{}, times: map[string]times{},
		julia: "1.12.0", bias: func() float64 { return 0 }}
	p.release = report.Target{Label: "v1.0.0", Kind: report.TargetRelease, Commit: p.commit(first)}
	return p
}

func (p *project) commit(t times) string {
	hash := fmt.Sprintf("%040x", len(p.times)+1)
	p.times[hash], p.mainline = t, append(p.mainline, hash)
	return hash
}

// measure makes the report of a push, with the anchor if the store wants that.
func (p *project) measure(before, after string) kept.Push {
	tip := report.Target{Label: "tip", Commit: after,
		Subject: "Change a thing in the parser (#123)", Author: "Ada Lovelace", Julia: p.julia}
	r := &report.Report{Package: "Demo", Verdict: report.VerdictPass,
		Targets: []report.Target{{Label: "before", Commit: before}, tip}}
	compare := func(base report.Target, gated bool) {
		r.Pairings = append(r.Pairings, report.Pairing{Baselines: []string{base.Label}, Candidate: "tip", Gated: gated})
		for name, now := range p.times[after] {
			old, existed := p.times[base.Commit][name]
			if !existed {
				// Today's suite runs on both sides, and a renamed workload does what it did.
				old = p.times[base.Commit][strings.TrimPrefix(name, "new ")]
			}
			ratio := now / old
			if gated {
				ratio *= math.Exp(p.bias())
				r.Workloads = append(r.Workloads, report.Workload{ID: name})
			}
			c := report.Comparison{
				Workload: name, WorkloadID: name, Metric: report.MetricTime,
				Baseline: base.Label, Candidate: "tip", Gated: gated,
				Ratio: &ratio, Interval: &[2]float64{ratio / 1.01, ratio * 1.01},
				BaselineValue: &old, CandidateValue: &now,
				Limit: 0.05, Status: report.StatusUnchanged,
			}
			if ratio > 1.05 {
				c.Status = report.StatusRegressed
				if gated && p.accepted {
					c.Accepted = "by the label"
				}
			} else if ratio < 1/1.05 {
				c.Status = report.StatusImproved
			}
			r.Comparisons = append(r.Comparisons, c)
		}
	}
	compare(r.Targets[0], true)
	if p.store.WantsAnchor(before, p.release.Label) {
		r.Targets = append(r.Targets,
			report.Target{Label: kept.AnchorPrefix + p.release.Label, Commit: p.release.Commit})
		compare(r.Targets[2], false)
	}
	if gap := p.store.Gap(before); gap != "" {
		r.Targets = append(r.Targets, report.Target{Label: kept.BridgePrefix + gap, Commit: gap})
		compare(r.Targets[len(r.Targets)-1], false)
	}
	return kept.Push{Commit: tip, Before: before, Report: r}
}

func (p *project) branch() kept.Ancestry {
	return kept.Ancestry{All: p.mainline, FirstParents: p.mainline}
}

// next commits and measures.
func (p *project) next(t times) kept.Push {
	before := p.mainline[len(p.mainline)-1]
	return p.measure(before, p.commit(t))
}

// add keeps a push through the store's JSON form, and reports whether there is news for the maintainers.
func (p *project) add(push kept.Push) bool {
	p.Helper()
	err := p.store.Add(push, p.branch())
	news := p.store.Notice(p.store.View())
	data, encodeErr := p.store.Encode()
	store, decodeErr := kept.Decode(data)
	if err := errors.Join(err, encodeErr, decodeErr); err != nil {
		p.Fatal(err)
	}
	p.store = store
	return news
}

func (p *project) total(name string) history.Total {
	p.Helper()
	totals := p.store.View().History.Totals
	at := slices.IndexFunc(totals, func(t history.Total) bool { return t.Workload == name })
	if at < 0 {
		p.Fatalf("%s has no total", name)
	}
	return totals[at]
}

func (p *project) wantTotal(name string, ratio float64, steps int) {
	p.Helper()
	if got, h := *p.total(name).Ratio, p.store.View().History; math.Abs(got/ratio-1) > 0.002 || len(h.Steps) != steps {
		p.Errorf("%s has the total %v, want %v; there are %d steps, want %d", name, got, ratio, len(h.Steps), steps)
	}
}

func TestCreepIsConfirmedAndToldOnce(t *testing.T) {
	p := newProject(t, times{"a": 1, "b": 1})
	var told []int
	for i := 1; i <= 8; i++ {
		if p.add(p.next(times{"a": math.Pow(1.023, float64(i)), "b": 1})) {
			told = append(told, i)
		}
	}
	// The third push passes the limit, and the fourth is compared with the release.
	v := p.store.View()
	if !slices.Equal(told, []int{4}) || len(v.Overdue) != 1 || v.Overdue[0].Since != "v1.0.0" ||
		len(v.History.Creep) != 1 {
		t.Errorf("told at %v of %+v, with the creep %+v", told, v.Overdue, v.History.Creep)
	}
	p.wantTotal("a", 1.2, 0)
	data, _ := p.store.Encode()
	testkit.Validate(t, "kept.schema.json", data)
	data, _ = json.Marshal(v.History)
	testkit.Validate(t, "history.schema.json", data)

	p.add(p.next(times{"a": 1, "b": 1}))
	if p.wantTotal("a", 1, 1); len(p.store.View().Overdue) != 0 || p.store.Noticed != nil {
		t.Error("a repair leaves it overdue")
	}
}

func TestAcceptedSlowdownsMoveTheMark(t *testing.T) {
	p := newProject(t, times{"a": 1})
	p.accepted = true
	news := p.add(p.next(times{"a": 1.5}))
	p.accepted = false
	for range 12 {
		news = p.add(p.next(times{"a": 1.53})) || news
	}
	if news {
		t.Error("an accepted slowdown was news")
	}
	p.add(p.next(times{"a": 1.59}))
	if !p.add(p.next(times{"a": 1.59})) {
		t.Error("6% more than was accepted is no news")
	}
	p.release = report.Target{Label: "v1.1.0", Kind: report.TargetRelease, Commit: p.mainline[len(p.mainline)-1]}
	p.add(p.next(times{"a": 1.6}))
	v := p.store.View()
	if len(v.Overdue) != 0 || v.Trends[0].Since != "v1.1.0" || *v.Trends[0].Ratio > 1.01 ||
		v.History.Commits[15].Release != "v1.1.0" {
		t.Errorf("after a release: %+v", v)
	}
	p.wantTotal("a", 1.6, 1)
}

func TestAnchorsBoundTheErrorOfTheChain(t *testing.T) {
	p := newProject(t, times{"a": 1})
	p.bias = func() float64 { return 0.004 }
	anchors := 0
	for i := range 60 {
		if i == 30 {
			p.julia = "1.13.0"
		}
		push := p.next(times{"a": 1})
		anchors += len(push.Report.Pairings) - 1
		news := p.add(push)
		if total := p.total("a"); news || *total.Ratio > 1.04 || total.Interval[0] > 1.01 {
			t.Fatalf("after %d pushes the total is %v in %v", i, *total.Ratio, total.Interval)
		}
	}
	if h := p.store.View().History; anchors != 6 || len(h.Steps) != 0 || h.Commits[31].Note != "Julia 1.12.0 → 1.13.0" {
		t.Errorf("%d anchors, %d steps and the note %q", anchors, len(h.Steps), h.Commits[31].Note)
	}
}

func TestNothingIsLostOrCountedTwice(t *testing.T) {
	p := newProject(t, times{"a": 1})
	// Three pushes at once are kept in any order, and one of them twice.
	pushes := []kept.Push{p.next(times{"a": 2}), p.next(times{"a": 3}), p.next(times{"a": 3})}
	for _, i := range []int{2, 0, 1, 0} {
		p.add(pushes[i])
	}
	p.wantTotal("a", 3, 2)

	p.next(times{"a": 6})
	idle := p.next(times{"a": 6})
	idle.Report = &report.Report{Verdict: report.VerdictNotCompared}
	_ = p.store.Add(idle, p.branch())
	p.add(p.next(times{"a": 6}))
	if p.wantTotal("a", 6, 3); p.store.View().History.Steps[2].Span != 3 {
		t.Error("a skipped run is no wide step")
	}

	// A forced push goes back to the second commit, and a run for a dropped one ends late.
	late := p.next(times{"a": 60})
	p.mainline = p.mainline[:2]
	p.add(p.next(times{"a": 2.5}))
	p.add(late)
	if p.wantTotal("a", 2.5, 2); len(p.store.Records) != 6 {
		t.Errorf("there are %d records", len(p.store.Records))
	}

	p.add(p.next(times{"new a": 2.5}))
	p.add(p.next(times{"new a": 5}))
	p.wantTotal("a", 2.5, 3)
	p.wantTotal("new a", 2, 3)
	if trends := p.store.View().Trends; len(trends) != 1 || math.Abs(*trends[0].Ratio-5) > 0.01 {
		t.Errorf("since the release, the renamed workload has %+v", trends)
	}
}

func TestAFixedBaselineMakesOneStep(t *testing.T) {
	p := newProject(t, times{"a": 1})
	for _, time := range []float64{1, 2, 2, 2} {
		p.add(p.measure(p.release.Commit, p.commit(times{"a": time})))
	}
	p.wantTotal("a", 2, 1)
}

func TestOnlyARepairEndsWhatIsOverdue(t *testing.T) {
	p := newProject(t, times{"a": 1, "b": 1})
	p.accepted = true
	p.add(p.next(times{"a": 1, "b": 2}))
	p.accepted = false
	for range 3 {
		p.add(p.next(times{"a": 1.3, "new b": 2}))
	}
	unsettled := p.next(times{"a": 1.3, "new b": 2})
	for i := range unsettled.Report.Comparisons {
		unsettled.Report.Comparisons[i].Status = report.StatusInconclusive
	}
	p.add(unsettled)
	if overdue := p.store.View().Overdue; len(overdue) != 1 || overdue[0].Workload != "a" {
		t.Errorf("%+v is overdue", overdue)
	}
}

func TestWhatSaysNothingIsNotKept(t *testing.T) {
	p := newProject(t, times{"a": 1})
	failed := p.next(times{"a": 2})
	failed.Report.Verdict = report.VerdictError
	if err := p.store.Add(failed, p.branch()); !errors.Is(err, kept.ErrNoResult) || len(p.store.Records) != 0 {
		t.Errorf("an error gives %v", err)
	}
	for text, want := range map[string]string{
		`{"schema_version": "perfgate-kept/2"}`:                                                  "this perfgate reads",
		`{"schema_version": "perfgate-kept/1", "records": [{"push": {"rows": [[3, 0, 0, 0]]}}]}`: "does not list",
	} {
		if _, err := kept.Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v", text, err)
		}
	}
}

func TestTheStoreStaysSmall(t *testing.T) {
	steady, random := times{}, rand.New(rand.NewPCG(1, 2))
	for i := range 24 {
		steady[fmt.Sprint("workload ", i)] = 1
	}
	p := newProject(t, steady)
	p.bias = func() float64 { return 0.004 * random.NormFloat64() }
	const pushes = 100
	for range pushes {
		if err := p.store.Add(p.next(steady), p.branch()); err != nil {
			t.Fatal(err)
		}
	}
	data, _ := p.store.Encode()
	if t.Log(len(data)/pushes, "bytes a push"); len(data)/pushes > 750 {
		t.Error("the manual promises less")
	}
}
