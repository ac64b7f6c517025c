package worker

import (
	"fmt"
	"os"
	"os/exec"
	"time"
)

// drainTime bounds the wait for output that a daemon keeps open.
const drainTime = 200 * time.Millisecond

// process is a running command and all that it starts.
type process struct {
	cmd    *exec.Cmd
	output *output
	// done is closed once the command has ended and its group is gone.
	done chan struct{}
	err  error
}

// launch starts cmd with its standard error, and its standard output unless
// that is taken, going to the log.
func launch(cmd *exec.Cmd, log string) (*process, error) {
	out := openOutput(log)
	cmd.Stderr = out
	if cmd.Stdout == nil {
		cmd.Stdout = out
	}
	cmd.WaitDelay = drainTime
	release, err := StartGroup(cmd)
	if err != nil {
		out.close()
		return nil, fmt.Errorf("starting %s: %w", cmd.Path, err)
	}
	p := &process{cmd: cmd, output: out, done: make(chan struct{})}
	go func() {
		if p.err = cmd.Wait(); cmd.ProcessState != nil && cmd.ProcessState.Success() {
			p.err = nil
		}
		release()
		out.close()
		close(p.done)
	}()
	return p, nil
}

// kill ends the process and its children, and waits for that.
func (p *process) kill() {
	_ = p.cmd.Process.Signal(os.Kill)
	p.signalGroup(os.Kill)
	<-p.done
}

// await reports whether the process ends by itself within that time. If not, it is killed.
func (p *process) await(patience time.Duration) bool {
	select {
	case <-p.done:
		return true
	case <-time.After(patience):
		p.kill()
		return false
	}
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}
