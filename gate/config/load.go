package config

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// The sources of a value, besides a file's name.
const (
	SourceDefault = "default"
	SourceFlag    = "flag"
	SourceInput   = "input"
)

// given is a setting as the user wrote it.
type given struct {
	words  []string
	source string
}

func (g given) direct() bool { return g.source == SourceFlag || g.source == SourceInput }

// Default returns the settings of a run that is told nothing.
func Default() *Settings {
	s := &Settings{given: map[string]given{}}
	for _, d := range settings {
		if words := d.defaults(); words != nil {
			if err := d.parse(s, words); err != nil {
				panic(fmt.Sprintf("the default of %s: %v", d.name, err))
			}
		}
	}
	s.CacheDir = os.Getenv("PERFGATE_CACHE_DIR")
	if dir, err := os.UserCacheDir(); err == nil {
		s.CacheDir = cmp.Or(s.CacheDir, filepath.Join(dir, "perfgate"))
	}
	return s
}

// FromFlags returns the defaults under the flags that the command line gave.
// It reads only the flags of this package's groups, and not perfgate.toml.
func FromFlags(line *kong.Context) (*Settings, error) {
	typed := map[string][]string{}
	for _, step := range line.Path {
		if step.Flag != nil && step.Flag.Tag.Has("setting") {
			typed[step.Flag.Name] = words(step.Flag.Target)
		}
	}
	return load(SourceFlag, "--", func(d setting) []string {
		if d.is("commas") {
			for i, word := range typed[d.name] {
				typed[d.name][i] = strings.TrimSpace(word)
			}
		}
		// An unset shell variable leaves an empty word, which means the default.
		if words := typed[d.name]; d.isList() || !slices.Contains(words, "") {
			return words
		}
		return nil
	})
}

// FromInputs returns the defaults under the Action's inputs, of which an empty
// one is not given. It does not read perfgate.toml.
func FromInputs(input func(name string) string) (*Settings, error) {
	return load(SourceInput, "input ", func(d setting) []string {
		text := strings.TrimSpace(input(d.name))
		switch {
		case text == "":
			return nil
		case d.is("commas"):
			return pieces(strings.ReplaceAll(text, ",", "\n"), "\n")
		case d.isList():
			return pieces(text, "\n")
		default:
			return []string{text}
		}
	})
}

func load(source, prefix string, wordsOf func(setting) []string) (*Settings, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := Default()
	for _, d := range settings {
		if words := wordsOf(d); words != nil {
			if err := d.parse(s, words); err != nil {
				return nil, fmt.Errorf("%s%s: %w", prefix, d.name, err)
			}
			s.given[d.name] = given{words, source}
		}
		d.anchor(s, dir)
		if d.name == "repo" {
			s.Repo = PackageIn(s.Repo)
		}
	}
	if err := s.applySelection(); err != nil {
		return nil, err
	}
	return s, nil
}

// Input describes one of the Action's inputs. action.yml must not repeat
// Default as the input's own default, which would outrank perfgate.toml.
type Input struct {
	Name, Help, Default string
}

// Inputs lists the settings as the Action takes them.
func Inputs() []Input {
	inputs := make([]Input, len(settings))
	for i, d := range settings {
		inputs[i] = Input{d.name, d.Tag.Get("help"), strings.Join(d.defaults(), ", ")}
	}
	return inputs
}

// Source says where the named setting came from.
func (s *Settings) Source(name string) string {
	return cmp.Or(s.given[name].source, SourceDefault)
}

// Sources lists the settings that have a value, and where each came from.
func (s *Settings) Sources() []report.Setting {
	var all []report.Setting
	for _, d := range settings {
		words := d.defaults()
		if g, ok := s.given[d.name]; ok {
			words = g.words
		} else if words == nil {
			continue
		} else if d.name == "strict" && s.Policy().Strict || d.name == "full" && s.Policy().Full {
			all = append(all, report.Setting{Name: d.name, Value: "true", Source: "the release profile"})
			continue
		}
		all = append(all, report.Setting{Name: d.name, Value: strings.Join(words, ", "), Source: s.Source(d.name)})
	}
	return append(all, s.fromFile...)
}

// Flags returns the words that repeat this run's flags or inputs on a command
// line. They leave out the package's folder, the targets, the choice of
// workloads by name, the output and what perfgate.toml will say again. Tags
// stay, since a workload may be reachable only through them.
func (s *Settings) Flags() []string {
	var line []string
	for _, d := range settings {
		g := s.given[d.name]
		switch {
		case !d.is("repeat") || !g.direct():
		case d.isSwitch() && d.in(s).Bool():
			line = append(line, "--"+d.name)
		case d.isSwitch():
			line = append(line, "--no-"+d.name)
		default:
			for _, word := range g.words {
				if strings.HasPrefix(word, "-") {
					line = append(line, "--"+d.name+"="+word)
				} else {
					line = append(line, "--"+d.name, word)
				}
			}
		}
	}
	return line
}
