package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render/diagnosis"
)

// printView prints a value as JSON, or its view.
func (c *console) printView(asJSON bool, value any, view *diagnosis.View) error {
	if asJSON {
		return json.NewEncoder(c.Stdout).Encode(value)
	}
	view.Terminal(c.Stdout)
	return nil
}

// deliverView prints what produce makes and, unless out is empty, writes it
// there as name, with its Markdown and HTML beside it. A nil value has no JSON.
func (c *console) deliverView(out, name string, asJSON bool, produce func() (any, *diagnosis.View, error)) error {
	if out != "" {
		folder, err := deliver.Open(out)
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
	stem := filepath.Join(out, strings.TrimSuffix(name, ".json"))
	contents := map[string][]byte{stem + ".md": view.Markdown()}
	if contents[stem+".html"], err = view.HTML(); err != nil {
		return err
	}
	if value != nil {
		if contents[stem+".json"], err = json.MarshalIndent(value, "", "  "); err != nil {
			return err
		}
	}
	for path := range contents {
		if old, err := files.Read(path, report.MaxBytes); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(old, []byte(saved.Producer)) {
			return fmt.Errorf("%s was not written by perfgate, so nothing was saved; name another folder with --out", path)
		}
	}
	for path, data := range contents {
		if err := files.Write(path, data); err != nil {
			return err
		}
	}
	fmt.Fprintln(c.Stderr, "The page is", stem+".html")
	return nil
}
