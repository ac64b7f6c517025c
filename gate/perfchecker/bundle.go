package perfchecker

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The schema and the file by which a run bundle is known, and those of the folder of reports around bundles.
const (
	BundleVersion      = "perfchecker-run-bundle/1"
	BundleFile         = "manifest.json"
	SuiteResultVersion = "perfchecker-suite-result/1"
	SuiteResultFile    = "suite-result.json"
)

const (
	integrityVersion = "perfchecker-bundle-integrity/1"
	integrityFile    = "integrity.json"
	definitionsFile  = "measurement-definitions.json"
	observationsFile = "observations.jsonl"
	diagnosticsFile  = "diagnostics.jsonl"
)

var bundleFiles = []string{BundleFile, definitionsFile, observationsFile, diagnosticsFile, "artifacts.json"}

type manifest struct {
	SchemaVersion string `json:"schema_version"`
	Suite, State  string
	Started       string `json:"started_at"`
	Finished      string `json:"finished_at"`
	Runtime       struct {
		Version string
		Threads int
	}
	Environment struct{ OS, Architecture string }
	Plan        struct {
		Comparisons []Policy
		Runs        []plannedRun
	}
}

type plannedRun struct {
	Package, Feature, Workload, Backend string
	PackageID                           string `json:"package_id"`
	Label                               string `json:"version"`
	Kind                                string `json:"target_kind"`
	Key                                 string `json:"comparison_key"`
}

// sample is an observation in a bundle, which in a profile is of one stack or line.
type sample struct {
	observation
	Attributes struct {
		File  string `json:"source_file"`
		Line  int    `json:"source_line"`
		Stack []string
	}
}

type bundle struct {
	manifest
	definitions definitions
	// observations and diagnostics are JSON Lines.
	observations, diagnostics []byte
	verified                  bool
}

// OpenBundle reads the run bundle in a folder, checks its digests, and returns its evidence, not yet judged.
func OpenBundle(dir string) (*report.Report, error) {
	b, err := readBundle(dir)
	var r *report.Report
	if err == nil {
		r, err = b.report()
	}
	if err != nil {
		return nil, fmt.Errorf("the bundle %s: %w", dir, err)
	}
	return r, nil
}

// NewestBundle is the folder of the last run in a folder of PerfChecker's reports.
func NewestBundle(dir string) (string, error) {
	entries, _ := fs.Glob(os.DirFS(dir), "bundles/*/"+BundleFile)
	var newest, finished string
	for _, entry := range entries {
		var m manifest
		file := filepath.Join(dir, entry)
		text, err := files.ReadText(file, report.MaxBytes)
		if err == nil {
			err = files.DecodeJSON(text, &m)
		}
		if err != nil {
			return "", fmt.Errorf("%s: %w", file, err)
		}
		if m.Finished >= finished {
			newest, finished = filepath.Dir(file), m.Finished
		}
	}
	if newest == "" {
		return "", fmt.Errorf("%s has no run bundle below bundles/, and only a bundle holds the measurements", dir)
	}
	return newest, nil
}

func readBundle(dir string) (*bundle, error) {
	contents := map[string][]byte{}
	for _, name := range bundleFiles {
		var err error
		if contents[name], err = files.Read(filepath.Join(dir, name), report.MaxBytes); err != nil {
			return nil, err
		}
	}
	b := &bundle{}
	integrity, err := files.ReadText(filepath.Join(dir, integrityFile), files.MaxSettingsBytes)
	if b.verified = err == nil; b.verified {
		err = verify(integrity, contents)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w", integrityFile, err)
	}
	for name := range contents {
		if contents[name], err = files.Text(contents[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	b.observations, b.diagnostics = contents[observationsFile], contents[diagnosticsFile]
	if err := files.DecodeJSON(contents[BundleFile], &b.manifest); err != nil {
		return nil, fmt.Errorf("%s: %w", BundleFile, err)
	}
	var list []definition
	if err := files.DecodeJSON(contents[definitionsFile], &list); err != nil {
		return nil, fmt.Errorf("%s: %w", definitionsFile, err)
	}
	b.definitions, err = indexDefinitions(list)
	return b, cmp.Or(checkVersion(b.SchemaVersion, BundleVersion), err, CheckPolicies(b.Plan.Comparisons))
}

// eachRecord passes on the JSON values that follow one another in a file, and keeps none.
func eachRecord[T any](name string, text []byte, use func(T) error) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for n := 1; ; n++ {
		var record T
		err := decoder.Decode(&record)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(record)
		}
		if err != nil {
			return fmt.Errorf("%s: record %d: %w", name, n, err)
		}
	}
}

func verify(integrity []byte, contents map[string][]byte) error {
	type record struct {
		Path, SHA256 string
		Bytes        int
	}
	var file struct {
		SchemaVersion string `json:"schema_version"`
		Algorithm     string
		Files         []record
	}
	if err := files.DecodeJSON(integrity, &file); err != nil {
		return err
	}
	if err := checkVersion(file.SchemaVersion, integrityVersion); err != nil {
		return err
	}
	if file.Algorithm != "sha256" {
		return fmt.Errorf("the algorithm is %.80q, and must be sha256", file.Algorithm)
	}
	for _, name := range bundleFiles {
		sum := sha256.Sum256(contents[name])
		switch i := slices.IndexFunc(file.Files, func(r record) bool { return r.Path == name }); {
		case i < 0:
			return fmt.Errorf("it has no digest for %s", name)
		case file.Files[i] != record{name, hex.EncodeToString(sum[:]), len(contents[name])}:
			return fmt.Errorf("%s does not match its digest, so it has changed since the run", name)
		}
	}
	if len(file.Files) != len(bundleFiles) {
		return fmt.Errorf("it lists %d files, and a bundle has %d", len(file.Files), len(bundleFiles))
	}
	return nil
}
