package derive

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

//go:embed julia/*.jl
var juliaFiles embed.FS

func juliaSource(names ...string) string {
	var source []byte
	for _, name := range names {
		// They are embedded, so only a misspelt name could fail, and every test would show that.
		text, _ := juliaFiles.ReadFile("julia/" + name + ".jl")
		source = append(source, text...)
	}
	return string(source)
}

// seed is the same in every run, so that tests which draw their inputs give the same calls.
const seed = 1

// recorder runs parts of the tests at one site, in a new worker whenever the last has ended.
type recorder struct {
	*derivation
	site    int
	session *suite.Session
}

func (r *recorder) close() {
	if r.session != nil {
		r.session.Close()
	}
}

func (r *recorder) open(ctx context.Context) (err error) {
	if r.session != nil && r.session.Alive() {
		return nil
	}
	r.close()
	site := r.Sites[r.site]
	// The tests run once, so compiling them well would not pay.
	site.Image, site.Threads, site.Flags = "", 1, append(slices.Clone(site.Flags), "--optimize=0")
	var counting []worker.Request
	if r.site == 0 {
		// Code that was precompiled has no counters.
		site.FromSource = true
		// Without a file for them, Julia would write the counts into the checkout as it ends.
		counts := filepath.Join(r.folder, "lines.info")
		site.Flags = append(site.Flags, "--code-coverage=@"+site.Env.Dir, "--code-coverage="+counts)
		for _, file := range r.sources.files {
			weights := r.sources.weights[file.first:][:len(file.lines)]
			counting = append(counting, worker.Request{"count-lines", file.path, string(weights)})
		}
	}
	if r.session, err = suite.Open(ctx, site, seed); err != nil {
		return err
	}
	source := juliaSource("counters", "recorder", "text", "instrument", "observe", "save", "run")
	extend := worker.Request{"extend", "recorder.jl", "module Recorder\n" + source + "end"}
	_, err = r.session.Ready(ctx, &suite.Task{Declare: append([]worker.Request{extend}, counting...)})
	return err
}

// outcome is how a part went.
type outcome struct {
	// Postponed are the files of tests that have been included so far.
	Postponed []string
	// Cut is true when it did not run to its end.
	Cut bool
}

// run runs a part. With wanted visits, it saves only those, and ends after the last.
func (r *recorder) run(
	ctx context.Context, p *part, folder string, until time.Time, wanted ...worker.Request,
) (outcome, error) {
	if err := r.open(ctx); err != nil {
		return outcome{}, err
	}
	// A test that never comes back to the recorder is ended from outside.
	const patience = 5 * time.Second
	if err := r.session.Declare(ctx, &suite.Task{Declare: wanted}); err != nil {
		return outcome{}, err
	}
	site := r.session.Site
	allowed := max(min(time.Until(until), site.TimeToLoad()), 0)
	request := worker.Request{
		"record", folder, fmt.Sprint(allowed.Seconds()), p.kind,
		filepath.Join(site.Env.Dir, p.file), filepath.Join(r.Sites[0].Env.Dir, p.file),
	}
	var o outcome
	err := r.session.Call(ctx, allowed+patience, append(request, p.fields...), &o)
	return o, err
}

// record runs the leading candidate's tests until the goals are reached or its time is up.
func (d *derivation) record(ctx context.Context) error {
	r := &recorder{derivation: d}
	defer r.close()
	if problem, err := report.AsProblem(r.open(ctx), report.StepSuite); problem != nil || err != nil {
		if problem != nil {
			d.notes = append(d.notes, "No calls could be recorded from the tests: "+problem.Message)
		}
		return err
	}
	dir := d.Sites[0].Env.Dir
	waiting, known := findParts(dir), map[string]bool{runtests: true}
	var unfinished []string
	for p := d.next(&waiting); p != nil; p = d.next(&waiting) {
		if time.Now().After(d.until(afterRecording)) {
			unfinished = append(unfinished, p.file)
			continue
		}
		folder, err := os.MkdirTemp(d.folder, "part")
		if err != nil {
			return err
		}
		started := time.Now()
		o, err := r.run(ctx, p, folder, d.until(afterRecording))
		p.took, d.ran = time.Since(started), append(d.ran, p)
		problem, err := report.AsProblem(err, report.StepRun)
		if err != nil {
			return err
		}
		d.readJournal(p, folder)
		if o.Cut || problem != nil {
			unfinished = append(unfinished, p.file)
		}
		for _, file := range slices.Sorted(slices.Values(o.Postponed)) {
			if name, err := filepath.Rel(dir, file); err == nil && !known[filepath.ToSlash(name)] {
				known[filepath.ToSlash(name)] = true
				waiting = append(waiting, &part{kind: kindTests, file: filepath.ToSlash(name), text: textOf(dir, name)})
			}
		}
	}
	if unfinished != nil {
		d.notes = append(d.notes, "Recording calls did not get to the end of "+listed(unfinished)+
			". It has a share of --budget, and ends where the tests exit, hang or crash.")
	}
	return nil
}

func listed(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// next takes the most promising of the waiting parts, and is nil when none is worth running.
func (d *derivation) next(waiting *[]*part) *part {
	reached := map[int]bool{}
	for _, c := range d.calls {
		for goal := range c.reaches {
			reached[goal] = reached[goal] || !c.Unsaved
		}
	}
	best, bestScore := -1, 0
	for i, p := range *waiting {
		if score := d.worth(p, reached); score > bestScore {
			best, bestScore = i, score
		}
	}
	if best < 0 {
		return nil
	}
	p := (*waiting)[best]
	*waiting = slices.Delete(*waiting, best, best+1)
	return p
}

// worth is 0 for a part that need not run.
func (d *derivation) worth(p *part, reached map[int]bool) (score int) {
	const first, unreached, written = 1 << 30, 8, 1 << 20
	if p.kind == kindRoot {
		return first
	}
	if d.Named != nil && !slices.ContainsFunc(d.Named, p.mayHold) {
		return 0
	}
	for _, goal := range d.Goals[len(p.promises):] {
		p.promises = append(p.promises, p.promise(goal.Edit))
	}
	for i, promise := range p.promises {
		switch {
		case !reached[i]:
			score += 1 + unreached*promise
		case promise > 1 && (p.kind == kindTests || p.kind == kindItems) || d.Named != nil:
			// The file that is about the goal has its best calls, whichever other happened to reach it.
			score++
		}
	}
	if score > 0 && (p.kind == kindTests || p.kind == kindItems) {
		score += written
	}
	return score
}

// mayHold reports whether a pattern for names could match one of the part's calls.
func (p *part) mayHold(pattern string) bool {
	literal := pattern[:strings.IndexAny(pattern+"*", `*?\`)]
	return strings.HasPrefix(literal, p.prefix()) || strings.HasPrefix(p.prefix(), literal)
}

// readJournal adds the calls that a part recorded. A later entry for a call replaces an earlier one.
func (d *derivation) readJournal(p *part, folder string) {
	// A worker that ended early may have left no journal, or half a line.
	journal, _ := os.ReadFile(filepath.Join(folder, "journal"))
	places := map[string]int{}
	for line := range bytes.Lines(journal) {
		c := &call{part: p, sides: make([]side, len(d.Sites))}
		if json.Unmarshal(line, c) != nil || d.Selects != nil && !d.Selects(new(c.workload())) {
			continue
		}
		c.reaches = d.sources.coverageOf(c)
		for i := range c.sides {
			c.sides[i].recording = c.Recording
		}
		if c.Unsaved {
			c.sides[0].omitted = notReplayable
		}
		if at, known := places[c.name()]; known {
			d.calls[at] = c
		} else {
			places[c.name()], d.calls = len(d.calls), append(d.calls, c)
		}
	}
}

// recordInputs has another side run the tests as far as the calls whose inputs the package made.
func (d *derivation) recordInputs(ctx context.Context, site int, calls []*call) error {
	var parts []*part
	wanted := map[*part][]worker.Request{}
	for _, c := range calls {
		if !c.OwnInputs {
			continue
		}
		c.sides[site].recording = fmt.Sprintf("%s-%d", c.Recording, site)
		if wanted[c.part] == nil {
			parts = append(parts, c.part)
		}
		request := worker.Request{"want-visit", c.Label, strconv.Itoa(c.Visit), c.sides[site].recording}
		wanted[c.part] = append(wanted[c.part], request)
	}
	// They run in the order that they did, and runtests.jl to its end if the files that it includes follow.
	included := func(p *part) bool { return p.kind == kindTests }
	if root := d.ran[0]; root.kind == kindRoot && slices.ContainsFunc(parts, included) {
		neverMade := worker.Request{"want-visit", "", "0", ""}
		wanted[root] = append(wanted[root], neverMade)
	}
	r := &recorder{derivation: d, site: site}
	defer r.close()
	for _, p := range d.ran {
		if wanted[p] == nil {
			continue
		}
		folder, err := os.MkdirTemp(d.folder, "part")
		if err != nil {
			return err
		}
		// A test of the candidate's may well hang here.
		until := time.Now().Add(min(3*p.took+10*time.Second, time.Until(d.until(afterInputs))))
		_, err = r.run(ctx, p, folder, until, wanted[p]...)
		if _, err := report.AsProblem(err, report.StepRun); err != nil {
			return err
		}
	}
	return nil
}
