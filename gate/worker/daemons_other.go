//go:build !linux

package worker

// killMarked does nothing here, where other processes' environments cannot be read.
func killMarked(string) {}
