package files_test

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/perfgate-jl/perfgate/gate/files"
)

func TestDecodeTOMLBounds(t *testing.T) {
	const many = 10_000
	brackets := strings.Repeat("[{.", 100)
	for name, c := range map[string]struct{ text, want string }{
		"arrays":            {"\na = " + strings.Repeat("[", many), "f.toml:2: nested deeper"},
		"inline tables":     {"a = " + strings.Repeat("{a=", many), "f.toml:1: nested deeper"},
		"dotted key":        {strings.Repeat(`"a".`, many) + "a = 1", "f.toml:1: nested deeper"},
		"keys in tables":    {"a = " + strings.Repeat("{a.a.a.a = ", 10), "f.toml:1: nested deeper"},
		"long key":          {strings.Repeat("a", many) + " = {}", "f.toml:1: a key is longer"},
		"long header":       {"a = 1\n['" + strings.Repeat("a", many) + "']", "f.toml:2: a key is longer"},
		"many keys":         {strings.Repeat("[[a]]\nb=1\n", 100_001), "more keys, tables and arrays than"},
		"many tables":       {strings.Repeat("[[a"+strings.Repeat(".a", 20)+"]]\n", 5000), "more keys, tables and arrays than"},
		"long values":       {"a = [\n'" + strings.Repeat("a", many) + "']\nb = '" + strings.Repeat("a", many) + "'\nc = 1", ""},
		"header":            {"s = '''\n'''\n[" + strings.Repeat("a.", many) + "a]", "f.toml:3: nested deeper"},
		"closed in text":    {"a = " + strings.Repeat(`["]",`, many), "f.toml:1: nested deeper"},
		"too large":         {strings.Repeat("\n", files.MaxSettingsBytes+1), "over the limit of 4 MiB"},
		"syntax":            {"a = 1\nb = \n", "f.toml:2: "},
		"never closed":      {strings.Repeat(`\"""`+"\n", 100_000), "f.toml:1: "},
		"in a comment":      {"# " + brackets, ""},
		"in strings":        {`a = ["\"` + brackets + `", '` + brackets + `', """` + "\n" + brackets + `""""]`, ""},
		"many fractions":    {"a = [" + strings.Repeat("1.5, ", 100) + "]", ""},
		"as deep as it may": {"a = " + strings.Repeat("[", files.MaxTOMLDepth) + strings.Repeat("]", files.MaxTOMLDepth), ""},
	} {
		var values map[string]any
		_, err := files.DecodeTOML("f.toml", []byte(c.text), &values)
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
}

func TestTextOfSeveralLinesLosesItsCarriageReturns(t *testing.T) {
	var values struct{ Reason string }
	if _, err := files.DecodeTOML("f.toml", []byte("reason = '''a\r\nb'''\r\n"), &values); err != nil || values.Reason != "a\nb" {
		t.Errorf("got %q, %v", values.Reason, err)
	}
}

// The bounds are checked by a scanner of ours, which must see strings and comments where the parser does.
func FuzzTOML(f *testing.F) {
	for _, seed := range []string{"", `a = "\\" # "`, `a = '''''''`, `a = """\""""`, "[[a.'b#']]\nc = {d = [1.5]}", "a = \"\"\"\\\n\"\"\""} {
		f.Add(seed)
	}
	deep := strings.Repeat("[", files.MaxTOMLDepth+1) + strings.Repeat("]", files.MaxTOMLDepth+1)
	f.Fuzz(func(t *testing.T, text string) {
		var values map[string]any
		meta, err := files.DecodeTOML("f.toml", []byte(text), &values)
		if _, unsound := toml.Decode(text, new(map[string]any)); err != nil || unsound != nil {
			return
		}
		for _, key := range meta.Keys() {
			if line := files.TOMLLine(text, key); line < 0 || line > strings.Count(text, "\n")+1 {
				t.Errorf("%s is on line %d", key, line)
			}
		}
		if _, err := files.DecodeTOML("f.toml", []byte(text+"\nlast-key = "+deep), &values); err == nil {
			t.Error("it hides the nesting that follows")
		}
		if _, err := files.DecodeTOML("f.toml", []byte(text+"\n# "+deep+"\n"), &values); err != nil && strings.Contains(err.Error(), "nested") {
			t.Errorf("it makes a comment count: %v", err)
		}
	})
}
