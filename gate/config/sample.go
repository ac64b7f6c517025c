package config

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

const sampleHead = `# Settings for perfgate. Every key is optional, and a flag or Action input of
# the same name outranks it. Paths are relative to this file.
`

const sampleTables = `
# Limits for some workloads. The last rule that matches wins.
# [[rule]]
# workload = "parse/*"
# limit = { time = "3%" }
# ceiling = { allocations = 0 }

# A regression that is known and accepted.
# [[accept]]
# workload = "parse/floats"
# metric = "time"
# up-to = "30%"
# reason = "It now rounds correctly."
`

// Sample returns a perfgate.toml that sets nothing and shows every key in a comment.
func Sample() []byte {
	var b strings.Builder
	b.WriteString(sampleHead)
	for _, d := range settings {
		if !d.is("local") {
			fmt.Fprintf(&b, "\n# %s\n# %s = %s\n", d.Tag.Get("help"), d.name, d.sampleValue())
		}
	}
	b.WriteString(sampleTables)
	return []byte(b.String())
}

// sampleValue is the default, or else an example, in TOML.
func (d setting) sampleValue() string {
	words := d.defaults()
	if words == nil {
		words = []string{d.Tag.Get("example")}
	}
	if kind := d.Type.Kind(); kind == reflect.Bool || kind == reflect.Int || kind == reflect.Uint32 {
		return words[0]
	}
	for i, word := range words {
		words[i] = strconv.Quote(word)
	}
	if d.isList() {
		return "[" + strings.Join(words, ", ") + "]"
	}
	return words[0]
}
