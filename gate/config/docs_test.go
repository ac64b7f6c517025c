package config

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var update = flag.Bool("update", false, "rewrite the tables of settings in docs/configuration.md")

const manualPath = "../../docs/configuration.md"

func manual(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile(manualPath)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func settingsTables() string {
	var b strings.Builder
	heading := ""
	for _, d := range settings {
		group := "Publishing"
		if d.Index[0] == 0 {
			group = strings.TrimSuffix(reflect.TypeFor[Settings]().FieldByIndex(d.Index[:2]).Tag.Get("group"), ":")
		}
		if group != heading {
			fmt.Fprintf(&b, "\n### %s\n", group)
		}
		if group != heading || b.Len() == 0 {
			b.WriteString("\n| Name | Value | Default | Meaning |\n|---|---|---|---|\n")
		}
		heading = group
		name, value := "`"+d.name+"`", "`"+d.Tag.Get("placeholder")+"`"
		if d.is("local") {
			name += " †"
		}
		if d.isSwitch() {
			value = "switch"
		} else if d.isList() {
			value = "list of " + value
		}
		var defaults []string
		for _, word := range d.defaults() {
			defaults = append(defaults, "`"+word+"`")
		}
		help := regexp.MustCompile(`\S+=\S*[^\s.,]`).ReplaceAllString(d.Tag.Get("help"), "`$0`")
		fmt.Fprintf(&b, "| %s | %s | %s | %s |\n", name, value, strings.Join(defaults, ", "), help)
	}
	return b.String()
}

func TestTheManualListsEverySetting(t *testing.T) {
	text := manual(t)
	before, rest, _ := strings.Cut(text, "<!-- settings -->\n")
	_, after, _ := strings.Cut(rest, "<!-- /settings -->")
	want := before + "<!-- settings -->\n" + settingsTables() + "\n<!-- /settings -->" + after
	if *update {
		if err := os.WriteFile(manualPath, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(text, want); diff != "" {
		t.Errorf("run `go test ./gate/config -update`:\n%s", diff)
	}
}

func TestTheManualListsEveryKeyOfTheTables(t *testing.T) {
	text := manual(t)
	_, selectors, _ := strings.Cut(text, "## Tables\n")
	selectors, _, _ = strings.Cut(selectors, "\n#")
	for name, table := range tables {
		_, section, _ := strings.Cut(text, "### `[["+name+"]]`\n")
		section, _, _ = strings.Cut(section, "\n#")
		for _, key := range table.keys {
			if !strings.Contains(selectors+section, "`"+key+"`") {
				t.Errorf("[[%s]] %s is not described", name, key)
			}
		}
	}
}

func TestTheManualsExamplesLoad(t *testing.T) {
	examples := regexp.MustCompile("(?s)```(toml|json)\n(.*?)```").FindAllStringSubmatch(manual(t), -1)
	if len(examples) == 0 {
		t.Fatal("the manual has no examples")
	}
	for _, example := range examples {
		s, file := Default(), example[2]
		if example[1] == "json" {
			s.Repo, file = t.TempDir(), `selection = "selection.json"`
			if err := os.WriteFile(filepath.Join(s.Repo, "selection.json"), []byte(example[2]), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if err := s.ApplyFile([]byte(file)); err != nil {
			t.Errorf("%v in\n%s", err, example[2])
		}
	}
}
