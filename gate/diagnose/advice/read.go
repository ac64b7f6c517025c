package advice

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/diagnose/saved"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/gate/report"
)

const runFile = "report.json"

// Read advises on saved runs, diagnoses, investigations or advice. A folder
// stands for all the evidence in it, or for its advice if it holds nothing else.
func Read(paths ...string) ([]report.Recommendation, error) {
	all, _, err := ReadWithPackage(paths...)
	return all, err
}

// ReadWithPackage is [Read], and also gives the name of the first package that the files name.
func ReadWithPackage(paths ...string) (all []report.Recommendation, name string, err error) {
	for _, path := range paths {
		found, err := evidenceAt(path)
		if err != nil {
			return nil, "", err
		}
		for _, file := range found {
			text, err := files.ReadText(file, report.MaxBytes)
			if err != nil {
				return nil, "", err
			}
			some, err := Decode(text)
			if err != nil {
				return nil, "", fmt.Errorf("%s: %w", file, err)
			}
			all, name = append(all, some...), cmp.Or(name, packageIn(text))
		}
	}
	return distinct(all), name, nil
}

// packageIn is empty for a file that names none, as PerfChecker's do not.
func packageIn(text []byte) string {
	var names struct {
		Package string
		Records [1]struct{ Package string }
	}
	_ = json.Unmarshal(text, &names)
	return cmp.Or(names.Package, names.Records[0].Package)
}

func evidenceAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var found []string
	for _, name := range []string{runFile, saved.DiagnosisFile, saved.InvestigationFile, saved.AdviceFile} {
		if files.Exists(path, name) && (name != saved.AdviceFile || found == nil) {
			found = append(found, filepath.Join(path, name))
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s holds no run, diagnosis or investigation; `perfgate run` or `perfgate diagnose` makes one", path)
	}
	return found, nil
}

// Decode advises on the text of one saved file.
func Decode(text []byte) ([]report.Recommendation, error) {
	schema, err := files.SchemaVersion(text)
	if err != nil {
		return nil, err
	}
	switch schema {
	case report.SchemaVersion:
		r, err := report.Decode(text)
		if err != nil {
			return nil, err
		}
		// Its saved advice is kept, since a narrative refers to it.
		return append(ForRun(r), r.StandingAdvice()...), nil
	case saved.DiagnosisSchema:
		d, err := saved.DecodeDiagnosis(text)
		if err != nil {
			return nil, err
		}
		return ForRecords(d.Records), nil
	case saved.InvestigationSchema:
		var investigation struct{ Records []saved.Record }
		err := saved.Decode(text, schema, &investigation)
		return ForRecords(investigation.Records), err
	case saved.AdviceSchema:
		var advice saved.Advice
		err := saved.Decode(text, schema, &advice)
		return advice.Recommendations(), err
	}
	return nil, fmt.Errorf("its schema_version is %.80q, which is no run, diagnosis, investigation or advice", schema)
}
