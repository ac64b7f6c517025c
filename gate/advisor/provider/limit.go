package provider

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
)

// MaxReplyBytes bounds one reply.
const MaxReplyBytes = 1_000_000

var errOversized = fmt.Errorf("the reply is over the limit of %d bytes", MaxReplyBytes)

// limit remembers an oversized reply, because the MCP library does not pass
// on the error of a reader.
type limit struct{ passed atomic.Bool }

// limitedReader fails once a stream, or a line of it, passes [MaxReplyBytes].
type limitedReader struct {
	io.ReadCloser
	limit   *limit
	perLine bool
	read    int
}

func (r *limitedReader) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	if r.read += n; r.read > MaxReplyBytes {
		r.limit.passed.Store(true)
		return 0, errOversized
	}
	if end := bytes.LastIndexByte(p[:n], '\n'); r.perLine && end >= 0 {
		r.read = n - end
	}
	return n, err
}

// capture keeps the first [MaxReplyBytes] of a stream and drops the rest.
type capture struct {
	// full, if set, is called when bytes are dropped.
	full func()

	mutex   sync.Mutex
	kept    bytes.Buffer
	dropped bool
}

func (c *capture) Write(p []byte) (int, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	room := MaxReplyBytes - c.kept.Len()
	c.kept.Write(p[:min(room, len(p))])
	if len(p) > room {
		c.dropped = true
		if c.full != nil {
			c.full()
		}
	}
	return len(p), nil
}

func (c *capture) text() (text string, dropped bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return strings.TrimSpace(c.kept.String()), c.dropped
}
