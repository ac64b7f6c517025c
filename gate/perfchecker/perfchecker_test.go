package perfchecker_test

import (
	"strings"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/perfchecker"
)

func TestRunID(t *testing.T) {
	if got := perfchecker.RunID("demo", "Demo", "parse", "dev@1.2.0", "parse/v1"); got != "ada34ce1aff80e79a9ff" {
		t.Errorf("got %s", got)
	}
}

func TestReleasesOfAProfile(t *testing.T) {
	published := strings.Fields("0.1.0 0.1.1 0.1.2 0.2.0 1.0.0 1.2.0 1.10.0")
	declared := func(keyword string, list ...string) perfchecker.Package {
		return perfchecker.Package{Versions: perfchecker.Versions{Keyword: keyword, List: list}, VersionsGiven: true, IncludeDev: true}
	}
	noDev := declared("all")
	noDev.IncludeDev = false
	for _, c := range []struct {
		pkg           perfchecker.Package
		profile, want string
	}{
		{perfchecker.Undeclared, "quick", ""},
		{perfchecker.Undeclared, "ci", "0.1.0 0.1.2 0.2.0 1.0.0 1.10.0"},
		{perfchecker.Undeclared, "historical", strings.Join(published, " ")},
		{perfchecker.Undeclared, "release", "0.1.2 0.2.0 1.0.0 1.2.0 1.10.0"},
		{declared(""), "release", "0.1.2 0.2.0 1.0.0 1.2.0 1.10.0"},
		{declared(""), "historical", ""},
		{declared("all"), "release", strings.Join(published, " ")},
		{declared("latest"), "ci", "1.10.0"},
		{declared("", "1.10.0", "1.9.0", "1.10.0"), "release", "1.9.0 1.10.0"},
		{noDev, "quick", "1.10.0"},
	} {
		if got := strings.Join(c.pkg.Releases(c.profile, published), " "); got != c.want {
			t.Errorf("%s of %+v is %q, want %q", c.profile, c.pkg.Versions, got, c.want)
		}
	}
}

func TestWindow(t *testing.T) {
	w := perfchecker.Window{Since: "1.2.0-", Until: "1.10.0", Excluded: []string{"1.5.0"}}
	for version, want := range map[string]bool{"1.1.9": false, "1.2.0-DEV": true, "1.9.0": true, "1.5.0": false, "1.10.0": true, "1.10.1": false, "": false} {
		if w.Holds(version) != want {
			t.Errorf("Holds(%q) is not %v", version, want)
		}
	}
}

func TestVariantsInheritAndMustNotOverlap(t *testing.T) {
	const text = `{"packages":[{"versions":"all","features":[{"id":"f","options":{"samples":3,"tags":["a"]},"variants":[
		{"window":{"until":"2.0.0"},"options":{"samples":9}},{"window":{"since":"2.0.0"},"comparison_key":"k"}]}]}]}`
	s, err := perfchecker.ParseSuite([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	f := &s.Packages[0].Features[0]
	if v, _ := f.Variant("1.0.0"); v.Key != "f" || v.Options.Samples != 9 || len(v.Options.Tags) != 1 {
		t.Errorf("the old variant is %+v", v)
	}
	_, err = f.Variant("2.0.0")
	wantError(t, err, "two variants of the feature f are for version 2.0.0")
	_, err = perfchecker.ParseSuite([]byte(strings.Replace(text, "9", `"many"`, 1)))
	wantError(t, err, "samples cannot be a JSON string")
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %s", err, want)
	}
}

func TestProviderResult(t *testing.T) {
	const text = `{"schema_version":"perfchecker-provider-result/1",
		"measurement_definitions":[{"id":"r/1","metric":"db.reads","unit":"1/s"},{"id":"r/2","metric":"db.reads","unit":"1/s"}],
		"observations":[{"metric":"db.reads","unit":"1/s","value":1,"measurement_definition":"r/1"},
			{"metric":"db.reads","unit":"1/s","value":30,"measurement_definition":"r/1"},
			{"metric":"db.reads","unit":"1/s","value":2,"measurement_definition":"r/1"},
			{"metric":"db.reads","unit":"1/s","value":99,"measurement_definition":"r/1","case_id":"other"}]}`
	result, err := perfchecker.ParseResult([]byte(text), "db")
	if err != nil || result.Values["db.reads"] != 2 || !result.Metrics["db.reads"].HigherIsBetter {
		t.Fatalf("got %+v, %v", result, err)
	}
	for want, edit := range map[string][2]string{
		"must be \"perfchecker-provider-result/1\"": {"result/1", "result/2"},
		"needs a dot":                   {"db.reads", "reads"},
		"does not match its definition": {`"1/s","value":1`, `"ms","value":1`},
		"has no value":                  {`"value":1`, `"value":null`},
		"over the limit of 1e+100":      {`"value":1`, `"value":1e308`},
		"which is not there":            {`1,"measurement_definition":"r/1"`, `1,"measurement_definition":"r/3"`},
		"in two ways":                   {`1,"measurement_definition":"r/1"`, `1,"measurement_definition":"r/2"`},
		"must be lower or higher":       {`"id":"r/1"`, `"id":"r/1","preference":"more"`},
		`its state is "failed"`:         {"{", `{"state":"failed",`},
		"reports an error: no disk":     {"{", `{"diagnostics":[{"severity":"error","message":"no disk"}],`},
		"no observations":               {`"observations"`, `"observed"`},
	} {
		_, err := perfchecker.ParseResult([]byte(strings.Replace(text, edit[0], edit[1], 1)), "db")
		wantError(t, err, want)
	}
}
