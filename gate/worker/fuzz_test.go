package worker

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// A workload can write to the pipe of replies, so a line may hold anything.
func FuzzReply(f *testing.F) {
	for _, line := range []string{
		`{"time":1.5,"collections":2}`, `{"time":"soon"}`, `{"time":1e999}`, "null", "", "\xff",
		`{"problem":{"cause":"odd","message":"a\nStacktrace:\nb","file":"/repo/../etc/a.jl","line":-1}}`,
		`{"problem":{"cause":"timeout","file":"/repo/src/a.jl","line":3}}`,
	} {
		f.Add(line)
	}
	p, err := launch(exec.Command(os.Args[0], "-test.run=^$"), "")
	if err != nil {
		f.Fatal(err)
	}
	<-p.done
	w := &Worker{site: Site{Env: Env{Root: filepath.FromSlash("/repo")}}, process: p}
	f.Fuzz(func(t *testing.T, line string) {
		var timing Timing
		err := w.decode([]byte(line), &timing)
		if err == nil {
			if _, err := json.Marshal(timing); err != nil || !json.Valid([]byte(line)) {
				t.Errorf("it was taken for %+v", timing)
			}
			return
		}
		problem, ok := errors.AsType[*report.Problem](err)
		if !ok && strings.Contains(err.Error(), "perfgate's own code") {
			return
		}
		if !ok || !slices.Contains(report.Causes, problem.Cause) || utf8.RuneCountInString(problem.Message) > messageRunes ||
			strings.Count(problem.Message, "\n") >= messageLines || problem.Location != nil && !filepath.IsLocal(problem.Location.File) {
			t.Errorf("got %#v", err)
		}
	})
}
