package page

import (
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html/template"
	"math"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
	"github.com/perfgate-jl/perfgate/render/internal/digest"
)

// The types here are the page's data; script/data.js describes them again for
// the type checker, and says what each field means.

type index struct {
	Command   string     `json:"command"`
	Chunk     int        `json:"chunk"`
	Targets   []string   `json:"targets"`
	Pairs     []pair     `json:"pairs"`
	Workloads []workload `json:"workloads"`
	Rows      []row      `json:"rows"`
	Marks     []string   `json:"marks"`
	Profiles  []profile  `json:"profiles"`
}

type pair struct {
	Baseline  string `json:"baseline"`
	Candidate string `json:"candidate"`
	Aggregate string `json:"aggregate"`
	Sides     []side `json:"sides"`
	Gated     []side `json:"gated"`
}

type side struct {
	Role     string `json:"role"`
	Label    string `json:"label"`
	Revision string `json:"revision"`
	Option   string `json:"option"`
}

type workload struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Package   string          `json:"package"`
	Collector string          `json:"collector"`
	Tags      []string        `json:"tags,omitempty"`
	Place     string          `json:"place,omitempty"`
	Notes     []string        `json:"notes,omitempty"`
	Option    string          `json:"option"`
	Verdicts  report.Verdicts `json:"verdicts"`
	Culprits  []culprit       `json:"culprits,omitempty"`
}

type culprit struct {
	Target   string `json:"target"`
	Memory   bool   `json:"memory"`
	Function string `json:"function"`
	report.Location
}

// A row is a tuple, since a release has a hundred thousand of them.
type row [14]any

type profile struct {
	Workload int                `json:"workload"`
	Target   string             `json:"target"`
	Kind     report.ProfileKind `json:"kind"`
	Samples  int                `json:"samples"`
}

type measurements struct {
	Metric report.Metric `json:"metric"`
	Unit   string        `json:"unit"`
	Series []*float64    `json:"series"`
	// Rounds holds, for each round and then each target, the workers' values.
	Rounds [][][]float64 `json:"rounds"`
}

type evidence struct {
	Metrics []measurements `json:"metrics"`
	Shared  []bool         `json:"shared"`
}

// A block is compressed JSON, which the page unpacks when it first needs it.
type block struct {
	ID   string
	Data template.HTMLAttr
}

// evidenceChunk is the number of workloads whose evidence shares a block.
const evidenceChunk = 50

func pack(d *digest.Digest, pictures render.Pictures) ([]*block, error) {
	r := d.Report
	var blocks []*block
	var work errgroup.Group
	work.SetLimit(4)
	add := func(id string, value func() any) {
		b := &block{ID: id}
		blocks = append(blocks, b)
		work.Go(func() error { return b.fill(value()) })
	}
	add("index", func() any { return indexOf(d, pictures) })
	for chunk := range slices.Chunk(r.Workloads, evidenceChunk) {
		add("evidence-"+strconv.Itoa(len(blocks)-1), func() any {
			all := make([]evidence, len(chunk))
			for i := range chunk {
				all[i] = evidenceOf(r.Targets, &chunk[i])
			}
			return all
		})
	}
	for i := range r.Profiles {
		p := &r.Profiles[i]
		add("profile-"+strconv.Itoa(i), func() any {
			return map[string]any{
				"frames": append([]report.Frame{}, p.Frames...),
				"stacks": slices.AppendSeq([]report.Stack{}, digest.Stacks(p)),
			}
		})
	}
	return blocks, work.Wait()
}

func (b *block) fill(value any) error {
	var text strings.Builder
	encoder := base64.NewEncoder(base64.StdEncoding, &text)
	zipper, err := gzip.NewWriterLevel(encoder, gzip.BestSpeed)
	if err != nil {
		return err
	}
	err = errors.Join(json.NewEncoder(zipper).Encode(value), zipper.Close(), encoder.Close())
	// Base64 is safe in an attribute, and the template would inflate each "+".
	b.Data = template.HTMLAttr(`data-gzip="` + text.String() + `"`)
	return err
}

func indexOf(d *digest.Digest, pictures render.Pictures) index {
	x := index{
		Command: digest.Command(d.Report), Chunk: evidenceChunk,
		Targets: []string{}, Pairs: []pair{}, Workloads: []workload{}, Rows: []row{}, Profiles: []profile{},
	}
	for _, t := range d.Targets {
		x.Targets = append(x.Targets, t.Label)
	}
	workloads, pairs, marks := map[string]int{}, map[string]int{}, map[string]int{}
	list := func(w *report.Workload) {
		workloads[w.ID] = len(x.Workloads)
		x.Workloads = append(x.Workloads, workloadOf(d, w))
	}
	for i := range d.Workloads {
		list(&d.Workloads[i])
	}
	for _, c := range d.Ordered() {
		if _, ok := workloads[c.WorkloadID]; !ok {
			list(&report.Workload{ID: c.WorkloadID, Name: c.Workload})
		}
		key := c.Baseline + "\x00" + c.Candidate + "\x00" + strings.Join(c.Members, "\x00")
		if _, ok := pairs[key]; !ok {
			pairs[key] = len(x.Pairs)
			x.Pairs = append(x.Pairs, pairOf(d.Report, c))
		}
		mark := pictures.Mark(c)
		if _, ok := marks[mark]; !ok {
			marks[mark] = len(x.Marks)
			x.Marks = append(x.Marks, mark)
		}
		x.Rows = append(x.Rows, rowOf(c, workloads[c.WorkloadID], pairs[key], marks[mark]))
	}
	for _, c := range slices.Backward(slices.Concat(d.Regressed, d.Accepted)) {
		x.Workloads[workloads[c.WorkloadID]].addRegression(c, d.Explanation(c))
	}
	for _, p := range d.Profiles {
		owner, ok := workloads[p.WorkloadID]
		if !ok {
			owner = -1
		}
		x.Profiles = append(x.Profiles, profile{owner, p.Target, p.Kind, p.Samples})
	}
	return x
}

func workloadOf(d *digest.Digest, w *report.Workload) workload {
	result := workload{
		ID: w.ID, Name: w.Name, Package: cmp.Or(w.Package, d.Package), Collector: cmp.Or(w.Collector, string(w.Kind)),
		Tags: w.Tags, Notes: slices.Clone(w.Notes), Option: digest.Only(w.Name), Verdicts: w.Verdicts,
	}
	if w.Location != nil {
		result.Place = digest.Place(*w.Location)
	}
	for _, t := range d.Targets {
		if problem, ok := w.Problems[t.Label]; ok {
			first, _, _ := strings.Cut(problem.Message, "\n")
			result.Notes = append(result.Notes, "No evidence on "+t.Label+": "+cmp.Or(first, string(problem.Cause)))
		}
	}
	return result
}

// addRegression takes a workload's slower rows from the least important to the most.
func (w *workload) addRegression(c digest.Row, e *report.Explanation) {
	// The report's own word for this is "failed", which reads as if the code had thrown.
	w.Verdicts.Performance = report.Outcome(c.Status)
	if c.Accepted != "" {
		w.Verdicts.Performance = "accepted"
	}
	if e == nil {
		return
	}
	for _, found := range e.Culprits {
		blamed := culprit{e.Candidate, e.Metric == report.MetricBytes, found.Function, found.Location}
		if !slices.Contains(w.Culprits, blamed) {
			w.Culprits = append(w.Culprits, blamed)
		}
	}
}

func pairOf(r *report.Report, c digest.Row) pair {
	sides := func(role string, labels ...string) []side {
		all := []side{}
		for _, label := range labels {
			revision := digest.Revision(r, label)
			all = append(all, side{role, label, revision, digest.Option(role, revision)})
		}
		return all
	}
	pairing := digest.Pairing(r, c)
	p, role := pair{Baseline: c.Baseline, Candidate: c.Candidate, Gated: []side{}}, "baseline"
	if gates := digest.Gates(r, pairing); gates != nil {
		role = "reference"
		for _, gate := range gates {
			p.Gated, p.Aggregate = append(p.Gated, sides("baseline", gate.Baselines...)...), digest.Aggregate(gate)
		}
	} else {
		p.Aggregate = digest.Aggregate(pairing)
	}
	p.Sides = append(sides(role, pairing.Baselines...), sides("candidate", c.Candidate)...)
	return p
}

func rowOf(c digest.Row, workload, pair, mark int) row {
	words := render.WordingOf(c)
	if !c.Gated {
		words.Limit = ""
	}
	return row{
		workload, pair, c.Metric, c.Status, c.Unit, trim(c.BaselineValue, 7), trim(c.CandidateValue, 7),
		trim(new(digest.Harm(c)), 4), words.Change, words.Interval, words.Limit, words.Remark, digest.Notable(c), mark,
	}
}

func evidenceOf(targets []report.Target, w *report.Workload) evidence {
	e := evidence{Metrics: []measurements{}, Shared: []bool{}}
	for _, round := range w.Rounds {
		e.Shared = append(e.Shared, round.Shared)
	}
	for _, metric := range digest.Metrics(w) {
		m := measurements{Metric: metric, Unit: w.Unit(metric), Series: make([]*float64, len(targets))}
		for i, point := range digest.Series(targets, w, metric) {
			if point.Known {
				m.Series[i] = trim(&point.Value, 7)
			}
		}
		for _, round := range w.Rounds {
			values := make([][]float64, len(targets))
			for i, t := range targets {
				values[i] = make([]float64, 0, len(round.Readings[t.Label][metric]))
				for _, v := range round.Readings[t.Label][metric] {
					values[i] = append(values[i], significant(v, 7))
				}
			}
			m.Rounds = append(m.Rounds, values)
		}
		e.Metrics = append(e.Metrics, m)
	}
	return e
}

// significant drops the digits that are noise, which do not compress. The
// whole part is always kept.
func significant(v float64, digits int) float64 {
	if v == math.Trunc(v) || math.Abs(v) < 1e-15 {
		return v
	}
	scale := math.Pow10(max(0, digits-1-int(math.Floor(math.Log10(math.Abs(v))))))
	return math.Round(v*scale) / scale
}

func trim(v *float64, digits int) *float64 {
	if v == nil {
		return nil
	}
	return new(significant(*v, digits))
}
