//go:build !linux

package worker

// guardMarked does nothing here, where other processes' environments cannot be read.
func guardMarked(string) (release func(), err error) { return func() {}, nil }
