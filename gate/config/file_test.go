package config_test

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const everyTable = `# Réglages
[[rule]]
package = "Demo"
ceiling = { time = "2ms", allocations = 0 }
report-only = true

[[accept]]
workload = "größe/*"
up-to = "30%"
reason = "It rounds correctly."

[[accept]]
key = "k"
metric = "bytes"
up-to = "1KiB"
reason = "A buffer."

[[comparison]]
name = "recent"
baselines = ["v1", "fork"]

[[comparison]]
baselines = "v0"
candidate = "fork"
report-only = true

[[target]]
label = "fork"
revision = "main"
source = "../fork"
version = "1.10"
julia = "julia-lts"

[[provider]]
name = "db"
command = ["sh", "perf/db.sh"]
`

func TestTables(t *testing.T) {
	dir := t.TempDir()
	s := load(t, everyTable, "--repo", filepath.Join(dir, "pkg"))
	same(t, report.Policy{
		Rules: []report.Rule{{Selector: report.Selector{Package: "Demo"}, Ceilings: amounts{"time": 2e6, "allocations": 0}, ReportOnly: true}},
		Accepted: []report.Acceptance{
			{Selector: named("größe/*"), UpTo: new(0.3), Reason: "It rounds correctly."},
			{Selector: report.Selector{Key: "k"}, Metric: "bytes", UpTo: new(0.0), UpToValue: new(1024.0), Reason: "A buffer."},
		},
	}, s.Policy())
	same(t, []report.Pairing{
		{Name: "recent", Baselines: []string{"v1", "fork"}, Aggregation: "median", Gated: true},
		{Baselines: []string{"v0"}, Candidate: "fork"},
	}, s.Comparisons)
	same(t, []config.Target{{Label: "fork", Revision: "main", Source: filepath.Join(dir, "fork"), Version: "1.10", Julia: "julia-lts"}}, s.Targets)
	same(t, []config.Provider{{Name: "db", Command: []string{"sh", "perf/db.sh"}}}, s.Providers)
}

func TestTheFileAsWindowsSavesIt(t *testing.T) {
	crlf := strings.ReplaceAll(everyTable, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for _, saved := range []string{crlf, "\ufeff" + crlf, utf16} {
		same(t, load(t, everyTable), load(t, saved))
	}
}

var badFiles = map[string]string{
	"\n\nbaselin = 'v1'":                     `perfgate.toml:3: unknown key "baselin"; the nearest is "baseline"`,
	"\ufeff#\r\nexclude_tags = []\r\n":       `perfgate.toml:2: unknown key "exclude_tags"; the nearest is "exclude-tags"`,
	"seed = 1\n[limits]\ntime = '5%'":        `perfgate.toml:2: unknown key "limits"; the nearest is "limit"`,
	"\nlimits.time = '5%'":                   `perfgate.toml:2: unknown key "limits"`,
	"\n[[rules]]\ntag = 'a'":                 `perfgate.toml:2: unknown key "rules"; the nearest is "rule"`,
	"\nlimit = { time = 5 }":                 `perfgate.toml:2: limit: time: "5" is ambiguous`,
	"limit = 0.05":                           "expected a table by metric",
	"\ntimeout = 60":                         `perfgate.toml:2: timeout: "60" is not a duration`,
	"baseline = 1.10":                        "expected text in quotes, found a number",
	"threads = [1]":                          "expected a single value, found an array",
	"julia = ''":                             "it is empty",
	"only = ['']":                            "an entry is empty",
	"out = 'x'":                              "give it as --out",
	"seed = 1\nseed = 2":                     "perfgate.toml:2: ",
	"\n[rule]\ntag = 'a'":                    "perfgate.toml:2: write each rule as a table under [[rule]]",
	"[[rule]]\nworklod = 'a'":                `perfgate.toml:2: [[rule]]: unknown key "worklod"; the nearest is "workload"`,
	"[[rule]]\nlimit.time = 0\nseed = 1":     "perfgate.toml:3: [[rule]]: seed is a setting of the whole run",
	"[[rule]]\nlimit = 'a:time=1%'":          "give the pattern as the rule's workload",
	"[[rule]]\nreport-only = 'no'":           "expected true or false",
	"[[accept]]\nreason = 'x'":               "it needs up-to",
	"[[accept]]\nup-to = '5%'":               "it needs a reason",
	"[[accept]]\nup-to = 30\nreason = 'x'":   `perfgate.toml:2: [[accept]]: up-to: "30" is ambiguous`,
	"[[comparison]]\nname = 'x'":             "it needs baselines",
	"[[accept]]\nworkload = ''":              "perfgate.toml:2: [[accept]]: workload: it is empty",
	"[[accept]]\ntag = ' '":                  "tag: it is empty",
	"[[accept]]\nmetric = ''":                "metric: it is empty",
	"[[target]]\nlabel = 'x'":                "it needs a revision",
	"[[provider]]\nname='a'\ncommand = 'sh'": "as an array",

	"[[accept]]\nmetric = 'bytes'\nup-to = 30\nreason = 'x'":                       "ambiguous",
	"[[rule]]\nlimit.time = 0\n[[rule]]\nlimit.time = 5\n[[rule]]\nlimit.time = 0": "perfgate.toml:4: [[rule]]: limit: time:",
	"[[rule]]\nlimit.time = 0\n[[rule]]\ntag = 'a'\n[[rule]]\nlimit.time = 0":      "perfgate.toml:3: [[rule]]: it needs limit",
	"[[comparison]]\nbaselines = ['a']\naggregate = 'min'":                         `the nearest is "minimum"`,
	"[[target]]\nrevision = 'a'\n[[target]]\nlabel = 'a'\nrevision = 'b'":          `perfgate.toml:4: [[target]]: label: "a" is used twice`,
}

func TestBadFiles(t *testing.T) {
	for file, want := range badFiles {
		wantError(t, config.Default().ApplyFile([]byte(file)), want)
	}
	wantError(t, config.Default().ApplyFile([]byte(strings.Repeat("[[rule]]\n", 5001))), "over the limit of 5000")
	wantError(t, config.Default().ApplyFile([]byte("a = "+strings.Repeat("{a=", 1000))), "limit of 32 levels")
}

func TestTheSampleSetsNothingUntilItIsUncommented(t *testing.T) {
	same(t, load(t, ""), load(t, string(config.Sample())))

	uncommented := regexp.MustCompile(`(?m)^# ([a-z-]+ = |\[\[)`).ReplaceAllString(string(config.Sample()), "$1")
	s := load(t, strings.Replace(uncommented, "\nselection =", "\n# selection =", 1))
	if s.Source("budget") != config.FileName || len(s.Accepted) != 1 {
		t.Errorf("the sample's keys had no effect: %v", s.Sources())
	}
}

func FuzzFile(f *testing.F) {
	f.Add(everyTable)
	for file := range badFiles {
		f.Add(file)
	}
	f.Fuzz(func(t *testing.T, file string) {
		if strings.Contains(file, "selection") {
			return
		}
		s := config.Default()
		if err := s.ApplyFile([]byte(file)); err != nil {
			wantError(t, err, config.FileName)
		} else if _, err := json.Marshal(s.Policy()); err != nil {
			t.Errorf("the policy cannot be saved: %v", err)
		}
	})
}

func FuzzEntry(f *testing.F) {
	for _, seed := range []string{"time=5%", "a:b:bytes=1 KiB", "=", ":=", ",", "x.y=1e308", "bytes=1e308TiB", "time=.5,time=0"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		for _, name := range []string{"limit", "ceiling"} {
			s, err := fromInputs(map[string]string{name: entry})
			if err != nil {
				continue
			}
			if _, err := json.Marshal(s.Policy()); err != nil {
				t.Errorf("the policy cannot be saved: %v", err)
			}
		}
	})
}
