package environment

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/cache"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/worker"
	"github.com/perfgate-jl/perfgate/targets/internal/project"
	"github.com/perfgate-jl/perfgate/targets/internal/registry"
)

//go:embed resolve.jl
var resolveScript string

// answerLife bounds the reuse of a resolution, for changes that the state of
// the registries does not show, such as a dependency's branch moving on.
const answerLife = 24 * time.Hour

// gatedLine starts a question that a gated side asks. It is no field of the question, since
// a side that is only shown can share one with a gated side.
const gatedLine = "gated = true\n"

// standIn is what Pkg needs to know of a package in a folder.
type standIn struct {
	Project project.File `toml:"project"`
	// Artifacts is the text of its artifacts file, which Pkg installs from.
	Artifacts string `toml:"artifacts,omitempty"`
}

// describeLocal fills in the stand-ins. Bounds on local packages are dropped:
// each is there in one version only, and that one is to be measured.
func (p *plan) describeLocal() error {
	p.StandIns = map[string]standIn{}
	for _, pkg := range p.local {
		delete(p.Compat, pkg.Name)
		file := project.File{
			Name: pkg.Name, UUID: pkg.UUID, Version: pkg.Version,
			Deps: pkg.StrongDeps(), WeakDeps: pkg.WeakDeps, Compat: map[string]string{},
		}
		for name, bound := range pkg.Compat {
			if uuid := cmp.Or(pkg.Deps[name], pkg.WeakDeps[name]); name == "julia" || uuid != "" && p.local[uuid] == nil {
				file.Compat[name] = bound
			}
		}
		var artifacts []byte
		for _, name := range []string{"Artifacts.toml", "JuliaArtifacts.toml"} {
			switch text, err := files.ReadText(filepath.Join(pkg.Dir, name), files.MaxSettingsBytes); {
			case err == nil:
				artifacts, p.foreign = text, true
			case !errors.Is(err, fs.ErrNotExist):
				return err
			}
		}
		p.StandIns[pkg.Name] = standIn{Project: file, Artifacts: string(artifacts)}
	}
	return nil
}

// answer is Pkg's reply to one question.
type answer struct {
	// Error is set instead of Manifest when there is no resolution.
	Error    string            `toml:"error,omitempty"`
	Manifest *project.Manifest `toml:"manifest"`
	// Installed lists what the user's depot must still hold for the answer to serve.
	Installed []string `toml:"installed"`
	// Differing has the folders of the packages that another gated side has in another version, by name.
	Differing map[string]string `toml:"differing"`
}

// resolve gives each plan a manifest or a problem. Sides on one Julia are
// resolved together, and those on the next start from the first one's versions.
func (p Preparer) resolve(ctx context.Context, need Need, plans []*plan) error {
	if !slices.ContainsFunc(plans, func(p *plan) bool { return p.foreign }) {
		for _, plan := range plans {
			plan.resolveAlone()
		}
		return nil
	}
	groups := map[string][]*plan{}
	for _, plan := range plans {
		groups[identity(plan.side.Julia)] = append(groups[identity(plan.side.Julia)], plan)
	}
	for _, plan := range plans {
		group := groups[identity(plan.side.Julia)]
		if group[0] != plan {
			continue
		}
		if lead := plans[0].resolved; lead != nil {
			plan.Seed = registered(lead)
		}
		if err := p.resolveGroup(ctx, need, group); err != nil {
			return err
		}
	}
	return nil
}

func (p Preparer) resolveGroup(ctx context.Context, need Need, plans []*plan) error {
	var questions []string
	asks := make([]int, len(plans))
	for i, plan := range plans {
		// The first side's manifest speaks for all, or versions would differ for no cause.
		plan.Seed = plans[0].Seed
		text, err := toml.Marshal(plan.question)
		if err != nil {
			return err
		}
		if asks[i] = slices.Index(questions, string(text)); asks[i] < 0 {
			asks[i], questions = len(questions), append(questions, string(text))
		}
	}
	for i, plan := range plans {
		if !plan.side.ShownOnly {
			questions[asks[i]] = gatedLine + strings.TrimPrefix(questions[asks[i]], gatedLine)
		}
	}
	log, logName := p.log("prepare-" + need.Name)
	answers, err := p.ask(ctx, plans[0].side.Julia, questions, log)
	if err != nil {
		return err
	}
	for i, plan := range plans {
		switch answer := answers[asks[i]]; {
		case answer.Manifest != nil:
			plan.resolved, plan.differing = answer.Manifest, answer.Differing
		case !plan.foreign:
			plan.resolveAlone()
		default:
			plan.problem = &report.Problem{
				Cause: report.CauseUnavailable, Log: logName, Location: plan.blame(answer.Error),
				Message: "cannot install the dependencies: " + firstLines(answer.Error),
			}
		}
	}
	return nil
}

// saved is the form in which the cache keeps Pkg's answers.
type saved struct {
	Answers    []answer  `toml:"answers"`
	Registries string    `toml:"registries"`
	Made       time.Time `toml:"made"`
}

// ask returns Pkg's answers, from the cache while they still hold.
func (p Preparer) ask(ctx context.Context, julia worker.Julia, questions []string, log string) ([]answer, error) {
	key := append([]string{resolveScript, identity(julia), os.Getenv("JULIA_DEPOT_PATH"), os.Getenv("JULIA_PKG_OFFLINE")}, questions...)
	entry, err := p.Cache.Claim(cache.Key(key...))
	if err != nil {
		return nil, err
	}
	path := filepath.Join(entry.Dir, "answers.toml")
	if answers := recall(path); len(answers) == len(questions) {
		return answers, entry.Release()
	}
	answers, err := runPkg(ctx, julia, entry.Dir, questions, log)
	if err != nil || slices.ContainsFunc(answers, func(a answer) bool { return a.Manifest == nil }) {
		return answers, errors.Join(err, entry.Discard())
	}
	err = project.Write(path, saved{Answers: answers, Registries: registry.State(), Made: time.Now()})
	return answers, errors.Join(err, cache.Seal(path), entry.Release())
}

// recall returns nil unless the file has answers that still hold.
func recall(path string) []answer {
	var kept saved
	if !cache.Intact(path) {
		return nil
	}
	if _, err := toml.DecodeFile(path, &kept); err != nil || time.Since(kept.Made).Abs() > answerLife {
		return nil
	}
	// A depot that a CI job has restored has no registry, and is spared the download.
	if state := registry.State(); state != "" && state != kept.Registries {
		return nil
	}
	for _, answer := range kept.Answers {
		for _, path := range answer.Installed {
			if _, err := os.Stat(path); err != nil {
				return nil
			}
		}
	}
	return kept.Answers
}

func runPkg(ctx context.Context, julia worker.Julia, dir string, questions []string, log string) ([]answer, error) {
	work := filepath.Join(dir, "pkg")
	err := files.RemoveAll(work)
	folders := make([]string, len(questions))
	for i, text := range questions {
		folders[i] = filepath.Join(work, strconv.Itoa(i))
		err = errors.Join(err, files.Write(filepath.Join(folders[i], "question.toml"), []byte(text)))
	}
	if err != nil {
		return nil, err
	}
	// A failure is in the log, and matters only to a side that needs a registry, whose resolution will say so.
	_ = registry.Install(ctx, julia, log)
	_, err = julia.Script(ctx, worker.Script{
		Source: resolveScript, Args: folders, Dir: work, Log: log, Network: true,
		// Pkg's heavy work is precompiled, and compiling the rest takes seconds longer than running it.
		Flags: []string{"--compile=min"},
		Vars:  []string{"JULIA_LOAD_PATH=@" + string(os.PathListSeparator) + "@stdlib", "JULIA_PKG_PRECOMPILE_AUTO=0"},
	})
	if exit := (*worker.ExitError)(nil); err != nil && !errors.As(err, &exit) {
		return nil, err
	}
	answers := make([]answer, len(questions))
	for i, folder := range folders {
		if readErr := project.Load(folder, []string{"answer.toml"}, &answers[i]); readErr != nil {
			answers[i] = answer{Error: fmt.Sprintf("Julia gave no answer: %v", cmp.Or(err, readErr))}
		}
	}
	return answers, nil
}
