package render

import (
	"io"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Progress shows a run under way: on a terminal as one line that is redrawn,
// and in a log as a line for each step. It is safe for concurrent use.
type Progress struct {
	w           io.Writer
	interactive bool
	closed      chan struct{}

	mu               sync.Mutex
	state            report.Progress
	started, updated time.Time
	done             bool
}

// NewProgress starts a display, which must be closed before anything else is
// written to the terminal.
func NewProgress(w io.Writer, interactive bool) *Progress {
	p := &Progress{w: w, interactive: interactive, closed: make(chan struct{}), started: time.Now()}
	if interactive {
		go p.tick()
	}
	return p
}

// tick keeps the clock moving through long steps.
func (p *Progress) tick() {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-p.closed:
			return
		case <-ticker.C:
			p.mu.Lock()
			p.draw()
			p.mu.Unlock()
		}
	}
}

// Update shows a new state.
func (p *Progress) Update(state report.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	newPhase := state.Phase != p.state.Phase
	p.state, p.updated = state, time.Now()
	if p.interactive || newPhase {
		p.draw()
	}
}

// Close ends the display and clears its line. It may be called again.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.done {
		return
	}
	p.done = true
	close(p.closed)
	if p.interactive {
		_, _ = io.WriteString(p.w, "\r"+ansi.EraseEntireLine)
	}
}

func (p *Progress) draw() {
	if p.done || p.updated.IsZero() {
		return
	}
	settled, remaining := "", ""
	if p.state.Total > 0 {
		settled = number(p.state.Settled) + " of " + number(p.state.Total) + " settled"
	}
	if left := (p.state.Remaining - time.Since(p.updated)).Round(time.Second); left > 0 {
		remaining = "about " + left.String() + " left"
	}
	line := "[" + time.Since(p.started).Round(time.Second).String() + "] " + joined(plain(p.state.Phase), settled, remaining)
	if p.interactive {
		// A line that wrapped could not be redrawn.
		line = "\r" + ansi.EraseEntireLine + ansi.ResetModeAutoWrap + p.gauge() + line + ansi.SetModeAutoWrap
	} else {
		line += "\n"
	}
	_, _ = io.WriteString(p.w, line)
}

func (p *Progress) gauge() string {
	const width = 16
	if p.state.Total <= 0 {
		return ""
	}
	full := max(0, min(width, width*p.state.Settled/p.state.Total))
	return strings.Repeat("█", full) + strings.Repeat("░", width-full) + " "
}
