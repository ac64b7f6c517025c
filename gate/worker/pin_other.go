//go:build !linux

package worker

// Pin does nothing here: only Linux workers are kept on one processor.
func (w *Worker) Pin(int, bool) {}
