package prepare

// A failure says something about the package only if what perfgate prepared was
// still in order, and so does a time. Workloads may write to their checkout, and
// nothing tells their writes from damage except that theirs happen again.

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// The kinds of prepared file.
const (
	inCheckout    = "checkout"
	inEnvironment = "environment"
	inCode        = "compiled code"
	inRuntime     = "runtime"
)

func (a Alteration) String() string {
	return fmt.Sprintf("%s in the %s of %s", a.name, a.kind, a.owner)
}

// WatchImage adds a site's compiled workloads to the files that must not change.
func (w *Workspace) WatchImage(site worker.Site) {
	w.watched.add(inCode, site.Target.Label, site.Image, "compiled")
}

// Damage lists the alterations that are not plainly the suite's own doing. failing
// is true when anything went wrong in the run, and earlier is the damage of the attempt before.
func (w *Workspace) Damage(failing bool, earlier []Alteration) []Alteration {
	altered := w.watched.check("")
	owners := map[Alteration]int{}
	for _, a := range altered {
		owners[Alteration{kind: a.kind, name: a.name}]++
	}
	damage := slices.DeleteFunc(altered, func(a Alteration) bool {
		// The same suite runs on every side, and so writes to the same files.
		everywhere := owners[Alteration{kind: a.kind, name: a.name}] > 1
		if !slices.Contains(earlier, a) {
			return everywhere && !failing
		}
		// What happens again is the suite's, unless it is code on one side and might be the cause of a failure.
		code := a.kind != inCheckout || slices.Contains([]string{".jl", ".toml"}, path.Ext(a.name))
		return everywhere || !failing || !code
	})
	// Julia checks compiled code before it runs any, so only a failure can come of that.
	if failing {
		damage = append(damage, w.DropCorruptCode()...)
	}
	return damage
}

// DropCorruptCode deletes the compiled files that fail their checksums, and lists them.
func (w *Workspace) DropCorruptCode() []Alteration {
	if w.scratch == nil {
		return nil
	}
	owners := map[string]string{w.runtime.Dir: "perfgate", w.scratch.Dir: "the workloads"}
	maps.Copy(owners, w.depots)
	var dropped []Alteration
	for dir, owner := range owners {
		for _, file := range worker.DropCorruptCode(dir) {
			dropped = append(dropped, Alteration{inCode, owner, filepath.Base(file)})
		}
	}
	return dropped
}
