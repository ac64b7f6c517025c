package worker

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const (
	maxLogBytes = 1 << 20
	tailBytes   = 16 << 10
)

// output takes what one process prints. The log file gets the start and the
// end of it, so a workload that prints without end cannot fill the disk.
type output struct {
	mu      sync.Mutex
	file    *os.File
	room    int64
	skipped int64
	tail    []byte
}

// openOutput appends to the log at path. With no path, or one that cannot be
// written, only the tail is kept: that is no failure of what is run.
func openOutput(path string) *output {
	if path == "" {
		return &output{}
	}
	_ = os.MkdirAll(filepath.Dir(path), 0o755)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return &output{}
	}
	size, _ := file.Seek(0, io.SeekEnd)
	return &output{file: file, room: max(maxLogBytes-size, 0)}
}

// Write never fails: a log that cannot be written must not block the worker.
func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	fits := min(int64(len(p)), o.room)
	if fits > 0 {
		_, _ = o.file.Write(p[:fits])
	}
	o.room -= fits
	o.skipped += int64(len(p)) - fits
	o.tail = append(o.tail, p...)
	if extra := len(o.tail) - tailBytes; extra > tailBytes {
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
	}
	return len(p), nil
}

// last is the end of what was printed.
func (o *output) last() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return strings.ToValidUTF8(string(o.tail[max(len(o.tail)-tailBytes, 0):]), "")
}

func (o *output) close() {
	if o.file == nil {
		return
	}
	if tail := o.last(); o.skipped > 0 {
		fmt.Fprintf(o.file, "\n[%d bytes did not fit in this log; the output ended with:]\n%s", o.skipped, tail)
	}
	_ = o.file.Close()
}

// settled is [output.last], once what is still in the pipe has had time to arrive.
func (o *output) settled() string {
	time.Sleep(drainTime)
	return o.last()
}
