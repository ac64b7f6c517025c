// Package discover lists a package's workloads. It parses the package's code and runs none of it.
package discover

import (
	"cmp"
	"context"
	"crypto/sha256"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/derive"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

//go:embed scan.jl
var scanner string

var worthParsing = regexp.MustCompile(`@benchmarkable\b|FeatureSpec`)

const onlyWrittenOut = " makes its workloads by running, so only those written out in it are listed. `perfgate plan` runs it and lists them all."

// Scan reads the package at the session's site, which needs no environment.
func Scan(ctx context.Context, session *suite.Session, formats []suite.Format) (*saved.Discovery, error) {
	d := &saved.Discovery{
		Head: saved.NewHead(saved.DiscoverySchema), Declared: []saved.Declared{}, Candidates: []saved.Candidate{},
		Warnings: []string{}, Fingerprints: map[string]string{},
	}
	if err := session.Extend(ctx, "scan.jl", scanner); err != nil {
		return nil, err
	}
	for _, format := range formats {
		if err := list(ctx, session, format, d); err != nil {
			return nil, err
		}
	}
	dir := session.Site.Env.Dir
	if suite.HoldsFeatures(filepath.Join(dir, suite.FeatureFile)) {
		d.Warnings = append(d.Warnings, suite.FeatureFile+onlyWrittenOut)
	}
	return d, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && name != "." && entry.Name()[0] == '.':
			return fs.SkipDir
		case entry.Type().IsRegular() && (path.Ext(name) == ".jl" || name == suite.CatalogFile):
			return scanFile(ctx, session, name, d)
		}
		return nil
	})
}

// list adds a format's workloads, if they can be known without running it.
func list(ctx context.Context, session *suite.Session, format suite.Format, d *saved.Discovery) error {
	if !format.Static {
		d.Warnings = append(d.Warnings, format.Entry+onlyWrittenOut)
		return nil
	}
	env := session.Site.Env
	listing, err := format.List(ctx, session, env.Dir)
	if err != nil && ctx.Err() == nil && session.Alive() {
		d.Warnings, err = append(d.Warnings, fmt.Sprintf("%s cannot be listed: %v", format.Entry, err)), nil
	}
	for _, task := range listing.Tasks {
		d.Declared = append(d.Declared, saved.Declared{ID: task.Name, Kind: task.Kind, Origin: saved.Place(*cmp.Or(task.Location, &report.Location{}))})
	}
	return err
}

func scanFile(ctx context.Context, session *suite.Session, name string, d *saved.Discovery) error {
	env := session.Site.Env
	file := filepath.Join(env.Dir, filepath.FromSlash(name))
	text, err := files.ReadText(file, files.MaxSettingsBytes)
	if err != nil {
		d.Warnings = append(d.Warnings, "A file was not read: "+strings.ReplaceAll(err.Error(), file, name))
		return nil
	}
	if d.Fingerprints[name] = digest(string(text)); path.Ext(name) != ".jl" || !worthParsing.Match(text) {
		return nil
	}
	var found struct {
		Benchmarks []struct {
			Name string
			Line int
		}
		Features []string
		Broken   bool
	}
	if err := session.Call(ctx, session.Site.Timeout, worker.Request{"scan", file}, &found); err != nil {
		// A wrapped problem would be told without the file's name.
		return errors.New(name + ": " + err.Error())
	}
	if found.Broken {
		d.Warnings = append(d.Warnings, name+" has a syntax error, so only a part of it was read.")
	}
	place := func(line int) saved.Place { return saved.Place(*cmp.Or(env.Locate(file, line), &report.Location{})) }
	for _, b := range found.Benchmarks {
		if strings.HasPrefix(name, "benchmark/") {
			d.Declared = append(d.Declared, saved.Declared{ID: b.Name, Kind: report.KindBenchmark, Origin: place(b.Line)})
		}
	}
	for _, feature := range found.Features {
		d.Declared = append(d.Declared, saved.Declared{ID: feature, Kind: report.KindFeature, Origin: place(0)})
	}
	return nil
}

// Propose adds the calls that were written out from the tests.
func Propose(d *saved.Discovery, s *derive.Suite) {
	d.Ran, d.Warnings = true, append(d.Warnings, s.Notes...)
	for _, scenario := range s.Scenarios {
		d.Candidates = append(d.Candidates, saved.Candidate{
			ID: scenario.ID, Status: "proposed", Origin: saved.Place(scenario.Location), Operation: scenario.Expression,
			Time: scenario.Time, Definition: digest(scenario.Location.File + "\n" + scenario.Expression),
		})
	}
}

// digest ignores the line endings that Git may have changed.
func digest(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(strings.ReplaceAll(text, "\r\n", "\n"))))
}
