package worker

// What goes wrong with the machine must not be taken for a fault of the package.

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// unlessFull returns the problem, or an error that ends the run when the cache takes no
// more. Julia seldom says so: it writes a part of a file, and fails when it reads that.
func (s Site) unlessFull(problem *report.Problem) error {
	if !problem.Cause.Broken() {
		return problem
	}
	probe, err := os.CreateTemp(s.Scratch, "room")
	if err == nil {
		_, err = probe.Write(make([]byte, 1<<20))
		err = errors.Join(err, probe.Close(), os.Remove(probe.Name()))
	}
	if err != nil {
		return fmt.Errorf("a worker failed, and the cache cannot be written (choose another with --cache-dir): %w", err)
	}
	return problem
}

// DropDrafts deletes what a Julia that was killed while compiling left in a
// depot: unfinished files, and a lock for which the next would wait.
func DropDrafts(depot string) {
	for _, pattern := range []string{"*/jl_*", "*/*.pidfile", "*/*/jl_*", "*/*/*.pidfile"} {
		leftovers, _ := fs.Glob(os.DirFS(depot), "compiled/"+pattern)
		for _, name := range leftovers {
			_ = os.Remove(filepath.Join(depot, name))
		}
	}
}

// checkedVersions are the Julias whose compiled files are known to end as [soundCode] expects.
var checkedVersions = regexp.MustCompile(`compiled[/\\]v1\.1[0-2][/\\].*\.ji$`)

// DropCorruptCode deletes the compiled files below dir that fail Julia's own
// checksums, and lists them. Julia throws on some, where it should compile again.
func DropCorruptCode(dir string) []string {
	var dropped []string
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err == nil && checkedVersions.MatchString(path) && !soundCode(path) {
			dropped = append(dropped, path)
			_ = os.Remove(path)
		}
		return nil
	})
	return dropped
}

// soundCode checks a .ji file, which ends with the CRC-32C of its native library and then its own.
func soundCode(path string) bool {
	table := crc32.MakeTable(crc32.Castagnoli)
	data, err := os.ReadFile(path)
	end := len(data)
	if err != nil || end < 8 || crc32.Checksum(data[:end-4], table) != binary.NativeEndian.Uint32(data[end-4:]) {
		return false
	}
	for _, ext := range []string{".so", ".dylib", ".dll"} {
		if library, err := os.ReadFile(strings.TrimSuffix(path, ".ji") + ext); err == nil {
			return crc32.Checksum(library, table) == binary.NativeEndian.Uint32(data[end-8:])
		}
	}
	return true
}
