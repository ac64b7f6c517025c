package main

import "time"

type faults struct {
	Count int           `default:"200" help:"The number of faults. One that comes after the end of its run is not counted."`
	Seed  uint64        `default:"1" help:"The seed for the faults and their moments."`
	Kind  []string      `help:"The kinds of fault, if not all."`
	Timed float64       `default:"0.1" help:"The share of runs that time a scenario. The rest read a provider, which is far quicker. Half of those to be cancelled are timed anyway."`
	Dir   string        `default:"bin/faults" type:"path" help:"The folder for the series, which is continued if it is there, and for the logs of runs that did harm."`
	For   time.Duration `help:"Start no run after this long."`
}
