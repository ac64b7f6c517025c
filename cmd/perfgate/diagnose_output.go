package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

// A producer makes a value to be saved as JSON, and its view.
type producer func() (any, *diagnosis.View, error)

// printView prints a value as JSON, or its view.
func (c *console) printView(asJSON bool, value any, view *diagnosis.View) error {
	if asJSON {
		return json.NewEncoder(c.Stdout).Encode(value)
	}
	view.Terminal(c.Stdout)
	return nil
}

// deliverView prints what produce makes and, unless out is empty, writes it
// there as name, with its Markdown and HTML beside it.
func (c *console) deliverView(out, name string, asJSON bool, produce producer) error {
	return c.deliverForms(out, strings.TrimSuffix(name, ".json"), asJSON, produce, name)
}

// showView is deliverView for a file that was read, whose JSON is not written again.
func (c *console) showView(out, name string, view *diagnosis.View) error {
	produce := func() (any, *diagnosis.View, error) { return nil, view, nil }
	return c.deliverForms(out, strings.TrimSuffix(name, ".json"), false, produce)
}

func (c *console) deliverForms(out, stem string, asJSON bool, produce producer, jsonFile ...string) (err error) {
	var folder *deliver.Folder
	if out != "" {
		folder, err = deliver.Open(out, append(jsonFile, stem+".md", stem+".html")...)
		if err != nil {
			return err
		}
		defer func() { _ = folder.Close() }()
	}
	value, view, err := produce()
	if err == nil {
		err = c.printView(asJSON, value, view)
	}
	if err != nil || out == "" {
		return err
	}
	forms := map[string][]byte{stem + ".md": view.Markdown()}
	if forms[stem+".html"], err = view.HTML(); err != nil {
		return err
	}
	for _, name := range jsonFile {
		if forms[name], err = json.MarshalIndent(value, "", "  "); err != nil {
			return err
		}
	}
	if err := folder.Put(forms); err != nil {
		return err
	}
	fmt.Fprintln(c.Stderr, "The page is", filepath.Join(out, stem+".html"))
	return nil
}
