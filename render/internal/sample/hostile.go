package sample

import (
	"reflect"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Hostile holds what would be markup, a mention or a command in some output.
const Hostile = "|> `a` ``` \\| <script>alert(1)</script><img src=//evil.test/x> </details> ]]> [x](https://evil.test) ![y](z) www.evil.test " +
	"@octocat #123 GH-4 :tada: $(touch PWNED) $x$ *α* _β_ ~~γ~~ &amp; \"'; %%{init}%% \x1b[31m\x1b]0;t\a\x00\u202e\r\n" +
	"::error::forged\n  ::warning::forged\n##[error]forged\n# ╔═╡ cell\n- item\n\n=1+1;=2+2\\"

// Poison appends [Hostile] to every string of a report, map keys included, so
// that its parts still refer to each other. With enums it spoils those too.
func Poison(r *report.Report, enums bool) { poison(reflect.ValueOf(r), enums, map[uintptr]bool{}) }

func poison(v reflect.Value, enums bool, seen map[uintptr]bool) {
	switch v.Kind() {
	case reflect.String:
		if enums || v.Type() == reflect.TypeFor[string]() {
			v.SetString(v.String() + Hostile)
		}
	case reflect.Pointer:
		if !v.IsNil() && !seen[v.Pointer()] {
			seen[v.Pointer()] = true
			poison(v.Elem(), enums, seen)
		}
	case reflect.Slice:
		for i := range v.Len() {
			poison(v.Index(i), enums, seen)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() {
				poison(value, enums, seen)
			}
		}
	case reflect.Map:
		poisoned := reflect.MakeMap(v.Type())
		for key, value := range v.Seq2() {
			entry := [2]reflect.Value{reflect.New(key.Type()).Elem(), reflect.New(value.Type()).Elem()}
			entry[0].Set(key)
			entry[1].Set(value)
			poison(entry[0], enums, seen)
			poison(entry[1], enums, seen)
			poisoned.SetMapIndex(entry[0], entry[1])
		}
		v.Set(poisoned)
	}
}
