//go:build !linux

package worker

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// Cores counts the physical cores that workers may use. Two hyperthreads of one core slow each other.
func Cores() int { return max(runtime.GOMAXPROCS(0)/max(cpuid.CPU.ThreadsPerCore, 1), 1) }

// Pin does nothing here, and says so: only Linux workers are kept on one core.
func (w *Worker) Pin(int) bool { return false }
