package deliver_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// slowReport has one workload that became twice as slow. The seed tells runs apart.
func slowReport(seed uint32) *report.Report {
	readings := func(v float64) report.Readings { return report.Readings{report.MetricTime: {v, v + 1, v + 2}} }
	return &report.Report{
		Verdict: report.VerdictRegressed, Package: "Demo",
		Run:      report.Run{Seed: seed, Started: time.Unix(1_800_000_000, 0)},
		Targets:  []report.Target{{Label: "old"}, {Label: "new"}},
		Pairings: []report.Pairing{{Baselines: []string{"old"}, Candidate: "new", Gated: true}},
		Workloads: []report.Workload{{
			ID: "w", Name: "parse/floats", Location: &report.Location{File: "perf/cases.jl", Line: 3},
			Rounds: []report.Round{{Readings: map[string]report.Readings{"old": readings(100), "new": readings(200)}}},
		}},
		Comparisons: []report.Comparison{{
			Workload: "parse/floats", WorkloadID: "w", Metric: report.MetricTime, Baseline: "old", Candidate: "new",
			Ratio: new(2.0), Interval: &[2]float64{1.9, 2.1}, BaselineValue: new(100.0), CandidateValue: new(200.0),
			Unit: "ns", Limit: 0.05, Status: report.StatusRegressed, Gated: true,
		}},
		Profiles: []report.Profile{{
			WorkloadID: "w", Target: "../new", Kind: report.ProfileCPU, Samples: 1,
			Frames: []report.Frame{{Function: "f"}}, Stacks: []report.Stack{{Frames: []int{0}, Value: 200}},
		}},
	}
}

func emptyReport() *report.Report {
	return &report.Report{Verdict: report.VerdictNotCompared, Reason: "nothing to compare"}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// runInto claims dir, writes logs as workers would, and writes r.
func runInto(t *testing.T, dir string, r *report.Report, logs map[string]string) {
	t.Helper()
	folder, err := deliver.Open(dir)
	check(t, err)
	testkit.WriteFiles(t, dir, logs)
	check(t, folder.Write(r))
	check(t, folder.Close())
}

// contents reads a folder, leaving out perfgate's own record of it.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	all := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, ".perfgate-state/") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		all[name] = string(data)
		return err
	}))
	return all
}

func TestNewFolderIsWholeAndIgnoredByGit(t *testing.T) {
	repo := testkit.NewRepo(t)
	dir := filepath.Join(repo.Dir, "rapport d'été")
	runInto(t, dir, slowReport(1), nil)
	got := contents(t, dir)
	for _, name := range []string{"report.json", "report.md", "report.html", "junit.xml", "report.csv", "notebook.jl", "profiles/1-parse-floats-new-cpu.pb.gz"} {
		if got[name] == "" {
			t.Errorf("no %s", name)
		}
	}
	if plots, _ := filepath.Glob(filepath.Join(dir, "plots", "*.svg")); len(plots) == 0 {
		t.Error("no plots")
	}
	if status := repo.Git("status", "--porcelain"); status != "" {
		t.Errorf("Git sees %q", status)
	}
}

func TestSecondRunRemovesOnlyWhatTheFirstWrote(t *testing.T) {
	mine := map[string]string{"notes.txt": "a", "plots/mine.svg": "b", "logs/server.log": "c"}
	used, fresh := t.TempDir(), t.TempDir()
	testkit.WriteFiles(t, used, mine)
	runInto(t, used, slowReport(1), map[string]string{"logs/worker.perfgate.log": "first",
		"logs/other.perfgate.log": "first"})
	later := map[string]string{"logs/later.log": "d"}
	testkit.WriteFiles(t, used, later)
	runInto(t, used, emptyReport(), map[string]string{"logs/worker.perfgate.log": "second"})

	runInto(t, fresh, emptyReport(), map[string]string{"logs/worker.perfgate.log": "second"})
	testkit.WriteFiles(t, fresh, mine)
	testkit.WriteFiles(t, fresh, later)
	if diff := cmp.Diff(contents(t, fresh), contents(t, used)); diff != "" {
		t.Error(diff)
	}
	if _, ignored := contents(t, used)[".gitignore"]; ignored {
		t.Error("the user's own folder was hidden from Git")
	}
}

func TestUsersFileWithAReportsNameIsRefused(t *testing.T) {
	for _, name := range []string{"report.md", "report.json", "junit.xml", "plots"} {
		dir := t.TempDir()
		testkit.WriteFiles(t, dir, map[string]string{name: "mine"})
		if _, err := deliver.Open(dir); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: %v", name, err)
		}
		if diff := cmp.Diff(map[string]string{name: "mine"}, contents(t, dir)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEditedFileIsKept(t *testing.T) {
	dir := t.TempDir()
	runInto(t, dir, slowReport(1), nil)
	testkit.WriteFiles(t, dir, map[string]string{"notebook.jl": "my analysis"})
	runInto(t, dir, slowReport(2), nil)
	if got := contents(t, dir); got["notebook.kept-1.jl"] != "my analysis" || got["notebook.jl"] == "my analysis" {
		t.Errorf("kept %q", got["notebook.kept-1.jl"])
	}
}

func TestRenderingTheSameRunAgainChangesNothing(t *testing.T) {
	for _, downloaded := range []bool{false, true} {
		dir := t.TempDir()
		runInto(t, dir, slowReport(1), map[string]string{"logs/worker.perfgate.log": "output"})
		want := contents(t, dir)
		if downloaded {
			check(t, os.RemoveAll(filepath.Join(dir, ".perfgate-state")))
		}
		runInto(t, dir, slowReport(1), nil)
		if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
			t.Errorf("downloaded %v: %s", downloaded, diff)
		}
	}
}

func TestRunThatWritesNothingLeavesTheEarlierReport(t *testing.T) {
	dir := t.TempDir()
	runInto(t, dir, slowReport(1), map[string]string{"logs/worker.perfgate.log": "output"})
	want := contents(t, dir)
	folder, err := deliver.Open(dir)
	check(t, err)
	check(t, folder.Close())
	if diff := cmp.Diff(want, contents(t, dir)); diff != "" {
		t.Error(diff)
	}
}

func TestOneRunAtATime(t *testing.T) {
	dir := t.TempDir()
	first, err := deliver.Open(dir)
	check(t, err)
	testkit.WriteFiles(t, dir, map[string]string{"logs/worker.perfgate.log": "output"})
	if _, err := deliver.Open(dir); err == nil || !strings.Contains(err.Error(), "another perfgate run") {
		t.Errorf("second run: %v", err)
	}
	check(t, first.Write(slowReport(1)))
	check(t, first.Close())
	if contents(t, dir)["logs/worker.perfgate.log"] != "output" {
		t.Error("the refused run removed the first one's log")
	}
	runInto(t, dir, slowReport(2), nil)
}

func TestLeftoversOfAKilledRunAreRemoved(t *testing.T) {
	live, killed, fresh := t.TempDir(), t.TempDir(), t.TempDir()
	runInto(t, live, slowReport(1), map[string]string{"logs/first.perfgate.log": "x"})
	folder, err := deliver.Open(live)
	check(t, err)
	testkit.WriteFiles(t, live, map[string]string{"logs/second.perfgate.log": "x", ".perfgate-draft-1": "{",
		"plots/.perfgate-draft-2": "<"})
	check(t, os.CopyFS(killed, os.DirFS(live)))
	check(t, folder.Close())

	runInto(t, killed, emptyReport(), nil)
	runInto(t, fresh, emptyReport(), nil)
	if diff := cmp.Diff(contents(t, fresh), contents(t, killed)); diff != "" {
		t.Error(diff)
	}
}

func TestFolderThatCannotBeWrittenIsRefused(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "out")
	if os.Geteuid() == 0 {
		// Permissions do not bind root, but nobody can write below a file.
		check(t, os.WriteFile(dir, nil, 0o644))
	} else {
		check(t, os.Mkdir(dir, 0o555))
	}
	if _, err := deliver.Open(dir); err == nil || !strings.Contains(err.Error(), "cannot write the report to "+dir) {
		t.Errorf("got %v", err)
	}
}

func TestFailedWriteLeavesNoEarlierVerdict(t *testing.T) {
	dir := t.TempDir()
	runInto(t, dir, slowReport(1), nil)
	earlier := contents(t, dir)["report.json"]
	folder, err := deliver.Open(dir)
	check(t, err)
	defer folder.Close()
	// Nothing can be renamed over a folder, even by root.
	record := filepath.Join(dir, ".perfgate-state", "inventory.json")
	check(t, os.Remove(record))
	check(t, os.Mkdir(record, 0o755))
	if folder.Write(slowReport(2)) == nil {
		t.Fatal("the write did not fail")
	}
	if left := contents(t, dir); left["report.json"] != "" || left["report.kept-1.json"] != earlier {
		t.Errorf("the folder holds %.40q", left)
	}
}

func TestCheckpointSurvivesAKill(t *testing.T) {
	live, killed := t.TempDir(), t.TempDir()
	runInto(t, live, emptyReport(), map[string]string{"logs/first.perfgate.log": "x"})
	folder, err := deliver.Open(live)
	check(t, err)
	testkit.WriteFiles(t, live, map[string]string{"logs/second.perfgate.log": "x"})
	partial := slowReport(2)
	partial.Verdict = report.VerdictCancelled
	check(t, folder.Checkpoint(partial))
	check(t, folder.Checkpoint(slowReport(2)))
	check(t, os.CopyFS(killed, os.DirFS(live)))
	check(t, folder.Close())

	left := contents(t, killed)
	saved, err := report.Decode([]byte(left[deliver.JSONFile]))
	check(t, err)
	if len(left) != 2 || saved.Verdict != report.VerdictRegressed {
		t.Errorf("the folder holds %d files and the verdict %s", len(left), saved.Verdict)
	}
	runInto(t, killed, saved, nil)
	if left = contents(t, killed); left["logs/second.perfgate.log"] == "" || left[deliver.HTMLFile] == "" {
		t.Error("rendering the saved run in place did not give a whole report with its log")
	}
}

func TestDocumentsShareTheFolderAndItsCare(t *testing.T) {
	dir := t.TempDir()
	put := func(text string) {
		folder, err := deliver.Open(dir, "advice.md")
		check(t, err)
		check(t, folder.Put(map[string][]byte{"advice.md": []byte(text)}))
		check(t, folder.Close())
	}
	// No inventory knows this one.
	testkit.WriteFiles(t, dir, map[string]string{"advice.md": "<!-- written by perfgate -->"})
	put("first")
	runInto(t, dir, slowReport(1), nil)
	if got := contents(t, dir); got["advice.md"] != "first" || got["advice.kept-1.md"] != "" {
		t.Errorf("after a run, the advice is %q", got["advice.md"])
	}
	testkit.WriteFiles(t, dir, map[string]string{"advice.md": "first, with my notes"})
	put("second")
	if got := contents(t, dir); got["advice.kept-1.md"] != "first, with my notes" || got[deliver.HTMLFile] == "" {
		t.Error("the notes or the report were lost")
	}
}
