//go:build unix

package worker

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestALaunchersChoiceIsFixedAndAWrapperIsKept(t *testing.T) {
	installed, err := Find(t.Context(), testkit.Julia(t))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	start := fmt.Sprintf("#!/bin/sh\nexec %q \"$@\"\n", installed.Exe)
	for name, text := range map[string]string{
		"wrapper/julia": start, "juliaup/julia": start, "juliaup/juliaup": "", "shims/julia": start,
		"by-folder/julia": strings.Replace(start, "exec", "test -e chosen-here && exec", 1), "chosen-here": "",
	} {
		testkit.WriteFiles(t, dir, map[string]string{name: text})
		if err := os.Chmod(filepath.Join(dir, name), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(dir)
	for name, kept := range map[string]bool{"wrapper": true, "juliaup": false, "shims": false, "by-folder": false} {
		found, err := Find(t.Context(), filepath.Join(dir, name, "julia"))
		if err != nil || strings.HasPrefix(found.Exe, dir) != kept || found.Version != installed.Version {
			t.Errorf("%s: found %+v, %v", name, found, err)
		}
	}
}

func TestOnlyAnUnknownJuliaHasACaveat(t *testing.T) {
	known, newer := Julia{Version: "1.13.2"}, Julia{Version: "1.99.0-DEV.1"}
	if known.Caveat() != "" || !strings.Contains(newer.Caveat(), newer.Version) {
		t.Errorf("the caveats are %q and %q", known.Caveat(), newer.Caveat())
	}
}
