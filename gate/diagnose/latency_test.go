package diagnose

import (
	"reflect"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/report"
)

func TestLoadingIsChargedToThePackageOrInitializerThatGrew(t *testing.T) {
	before := loadingParts("     20.0 ms  Small\n               ┌ 1.0 ms Demo.__init__() \n      5.0 ms  Demo\n")
	after := loadingParts(`     21.0 ms  Small
    600.0 ms  Large 40.00% compilation time
      3.0 ms  Large → LargeSmallExt
               ┌ 1.0 ms Demo.Inner.__init__() 
               ├ 396.0 ms Demo.__init__() 12.00% compilation time
    401.0 ms  Demo
`)
	want := []report.Culprit{
		{Function: "using Large", After: 600e6, Share: 0.6},
		{Function: "Demo.__init__", Before: 1e6, After: 396e6, Share: 0.395},
	}
	if got := slowerParts(before, after); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}
