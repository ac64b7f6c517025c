package advice

import (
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
	var all []report.Recommendation
	for _, path := range paths {
		found, err := evidenceAt(path)
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			some, err := readFile(file)
			if err != nil {
				return nil, err
			}
			all = append(all, some...)
		}
	}
	return distinct(all), nil
}

func evidenceAt(path string) ([]string, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []string{path}, err
	}
	var found []string
	for _, name := range []string{runFile, saved.DiagnosisFile, saved.InvestigationFile, saved.AdviceFile} {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil && (name != saved.AdviceFile || found == nil) {
			found = append(found, filepath.Join(path, name))
		}
	}
	if found == nil {
		return nil, fmt.Errorf("%s holds no run, diagnosis or investigation; `perfgate run` or `perfgate diagnose` makes one", path)
	}
	return found, nil
}

func readFile(path string) ([]report.Recommendation, error) {
	data, err := files.ReadText(path, report.MaxBytes)
	if err != nil {
		return nil, err
	}
	var head saved.Head
	if err := json.Unmarshal(data, &head); err != nil {
		return nil, fmt.Errorf("%s is not a saved run or diagnosis in JSON: %w", path, err)
	}
	switch head.SchemaVersion {
	case report.SchemaVersion:
		r, err := report.Decode(data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		// Its saved advice is kept, since a narrative refers to it.
		return append(ForRun(r), r.Advice...), nil
	case saved.DiagnosisSchema:
		imported, err := saved.ReadDiagnosis(path)
		if err != nil {
			return nil, err
		}
		return ForRecords(imported.Records), nil
	case saved.InvestigationSchema:
		var investigation struct{ Records []saved.Record }
		err := saved.Read(path, head.SchemaVersion, &investigation)
		return ForRecords(investigation.Records), err
	case saved.AdviceSchema:
		var advice saved.Advice
		err := saved.Read(path, head.SchemaVersion, &advice)
		return advice.Recommendations(), err
	}
	return nil, fmt.Errorf("%s has schema_version %.80q, which is no run, diagnosis, investigation or advice", path, head.SchemaVersion)
}
