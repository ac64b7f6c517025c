package discover

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/suite"
)

const skeleton = `using %s

# Proposed from this assertion:
%s
# Build its inputs in prepare, at a size that is worth timing, and use them in operation.
%s(::AbstractDict)::NamedTuple = (
    prepare = () -> nothing,
    operation = state -> %s,
    verify = (state, result) -> %s,
)
`

var notInNames = regexp.MustCompile(`[^A-Za-z0-9]+`)

// WriteSkeleton writes a factory for a proposal beside the catalog, and never
// over a file. It returns that file and the table which would adopt it; the
// catalog is left for the maintainer to edit.
func WriteSkeleton(d *saved.Discovery, id string) (file, table string, err error) {
	at := slices.IndexFunc(d.Candidates, func(c saved.Candidate) bool { return c.ID == id })
	if at < 0 {
		return "", "", fmt.Errorf("there is no proposal %q; `perfgate discover` lists them", id)
	}
	c := d.Candidates[at]
	name := "case_" + notInNames.ReplaceAllString(strings.TrimSuffix(strings.TrimPrefix(path.Dir(id), "test/"), ".jl")+strings.TrimPrefix(path.Base(id), "test"), "_")
	file = filepath.Join(d.Root, filepath.Dir(suite.CatalogFile), name+".jl")
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return "", "", err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return "", "", fmt.Errorf("%s exists, and was left as it is", file)
	}
	if err != nil {
		return "", "", err
	}
	_, err = fmt.Fprintf(out, skeleton, d.Package, "#     "+strings.ReplaceAll(c.Oracle, "\n", "\n#     "), name, c.Operation,
		cmp.Or(c.Check, `error("write the check: it must return true for a right result")`))
	return file, fmt.Sprintf("[[scenarios]]\nid = %q\nsource = %q\nfactory = %[1]q\n", name, name+".jl"), errors.Join(err, out.Close())
}
