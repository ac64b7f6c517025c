// Summary reads `go test -json` and prints each package as it ends, the output
// of what failed, and then every skipped test with its reason. It exits 1
// unless tests ran and all of them passed or skipped.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
)

type event struct {
	Action, Package, Test, Output string
	Elapsed                       float64
}

type summary struct {
	out io.Writer
	// pending holds, by package and test, the output of what has not ended.
	pending         map[string]map[string][]string
	passed          int
	skipped, failed []string
}

func main() {
	if !summarise(os.Stdin, os.Stdout) {
		os.Exit(1)
	}
}

func summarise(in io.Reader, out io.Writer) bool {
	s := summary{out: out, pending: map[string]map[string][]string{}}
	for events := json.NewDecoder(in); ; {
		var e event
		if err := events.Decode(&e); err != nil {
			if !errors.Is(err, io.EOF) {
				s.failed = append(s.failed, "reading the results: "+err.Error())
			}
			break
		}
		s.add(e)
	}
	for name := range s.pending {
		s.failed = append(s.failed, name+" did not finish")
	}
	fmt.Fprintln(out)
	for _, line := range s.skipped {
		fmt.Fprintln(out, "SKIPPED", line)
	}
	for _, line := range s.failed {
		fmt.Fprintln(out, "FAILED ", line)
	}
	fmt.Fprintf(out, "%d passed, %d skipped, %d failed\n", s.passed, len(s.skipped), len(s.failed))
	return s.passed > 0 && len(s.failed) == 0
}

func (s *summary) add(e event) {
	switch e.Action {
	case "build-output":
		fmt.Fprint(s.out, e.Output)
	case "start":
		s.pending[e.Package] = map[string][]string{}
	case "output":
		if tests := s.pending[e.Package]; tests != nil && !strings.HasPrefix(e.Output, "=== ") {
			tests[e.Test] = append(tests[e.Test], e.Output)
		}
	case "pass", "skip", "fail":
		name := strings.TrimPrefix(e.Package, "github.com/perfgate-jl/perfgate/")
		if e.Test == "" {
			s.endPackage(name, e)
		} else {
			s.endTest(name+" "+e.Test, e)
		}
	}
}

func (s *summary) endTest(name string, e event) {
	lines := s.pending[e.Package][e.Test]
	delete(s.pending[e.Package], e.Test)
	switch e.Action {
	case "pass":
		s.passed++
	case "skip":
		// The last line is "--- SKIP", and the one before it is the reason.
		if len(lines) > 1 {
			name += ": " + strings.TrimSpace(lines[len(lines)-2])
		}
		s.skipped = append(s.skipped, name)
	default:
		fmt.Fprint(s.out, strings.Join(lines, ""))
		s.failed = append(s.failed, name)
	}
}

func (s *summary) endPackage(name string, e event) {
	switch e.Action {
	case "pass":
		fmt.Fprintf(s.out, "ok   %-24s %6.1f s\n", name, e.Elapsed)
	case "fail":
		// A test that was cut off by a panic or the timeout has no event of its own.
		for _, lines := range s.pending[e.Package] {
			fmt.Fprint(s.out, strings.Join(lines, ""))
		}
		s.failed = append(s.failed, name)
	}
	delete(s.pending, e.Package)
}
