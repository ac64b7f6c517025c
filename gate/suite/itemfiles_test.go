package suite

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

func TestItemFilesFollowTestItemRunnersGlobs(t *testing.T) {
	const all = "test/slow/b.jl test/a.jl test/{c}.jl"
	for config, want := range map[string]string{
		``:                                     all,
		`exclude = ["slow"]`:                   all,
		`exclude = ["slow/"]`:                  "test/a.jl test/{c}.jl",
		`exclude = ["/slow/"]`:                 all,
		`exclude = ["a.jl/"]`:                  all,
		`exclude = ["test/*"]`:                 "test/slow/b.jl",
		`exclude = ['test\slow\**']`:           "test/a.jl test/{c}.jl",
		`include = ["test/**.jl"]`:             all,
		`include = ["**/slow/*"]`:              "test/slow/b.jl",
		`include = ["[!a].jl"]`:                "test/slow/b.jl",
		`include = ["{c}.jl"]`:                 "test/{c}.jl",
		"include = ['**']\nexclude = ['?.jl']": "test/{c}.jl",
	} {
		dir, sources := t.TempDir(), map[string]string{"juliatestitems.toml": config}
		for name := range strings.FieldsSeq(all) {
			sources[name] = "@testitem"
		}
		testkit.WriteFiles(t, dir, sources)
		if got, err := itemFiles(dir, nil, nil); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gave %q, %v, want %s", config, got, err, want)
		}
	}
}
