package worker

import (
	"fmt"
	"slices"
	"testing"
	"testing/fstest"

	"golang.org/x/sys/unix"
)

func TestHyperthreadsOfOneCoreCountOnce(t *testing.T) {
	var allowed unix.CPUSet
	cpus := fstest.MapFS{}
	for cpu, siblings := range []string{"0-1", "0-1", "2-3", "2-3"} {
		allowed.Set(cpu)
		cpus[fmt.Sprintf("cpu%d/topology/thread_siblings_list", cpu)] = &fstest.MapFile{Data: []byte(siblings)}
	}
	allowed.Clear(2)
	allowed.Set(7)
	if got := firstOfEachCore(&allowed, cpus); !slices.Equal(got, []int{0, 3, 7}) {
		t.Errorf("the cores start at %v", got)
	}
}
