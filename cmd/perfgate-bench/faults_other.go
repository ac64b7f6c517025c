//go:build !linux

package main

import "errors"

func (*faults) Run(*site) error { return errors.New("injecting faults needs Linux") }
