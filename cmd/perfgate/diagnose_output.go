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
// there as name, with its Markdown and HTML beside it.
func (c *console) deliverView(out, name string, asJSON bool, produce func() (any, *diagnosis.View, error)) error {
	return c.deliverForms(out, name, []string{".json", ".md", ".html"}, asJSON, produce)
}

// showView is deliverView for a file that was read, whose JSON is not written again.
func (c *console) showView(out, name string, view *diagnosis.View) error {
	return c.deliverForms(out, name, []string{".md", ".html"}, false, func() (any, *diagnosis.View, error) { return nil, view, nil })
}

func (c *console) deliverForms(out, name string, extensions []string, asJSON bool, produce func() (any, *diagnosis.View, error)) error {
	stem := filepath.Join(out, strings.TrimSuffix(name, ".json"))
	if out != "" {
		for _, extension := range extensions {
			if old, err := files.Read(stem+extension, report.MaxBytes); !errors.Is(err, fs.ErrNotExist) && !bytes.Contains(old, []byte(saved.Producer)) {
				return fmt.Errorf("%s was not written by perfgate; name another folder with --out", stem+extension)
			}
		}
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
	forms := map[string][]byte{".md": view.Markdown()}
	if forms[".html"], err = view.HTML(); err != nil {
		return err
	}
	if forms[".json"], err = json.MarshalIndent(value, "", "  "); err != nil {
		return err
	}
	for _, extension := range extensions {
		if err := files.Write(stem+extension, forms[extension]); err != nil {
			return err
		}
	}
	fmt.Fprintln(c.Stderr, "The page is", stem+".html")
	return nil
}
