package advisor

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/perfgate-jl/perfgate/gate/advisor/patch"
	"github.com/perfgate-jl/perfgate/gate/files"
)

// The files of a saved proposal.
const (
	PatchFile      = "proposal.patch"
	proposalFile   = "proposal.json"
	proposalSchema = "perfgate-proposal/1"
)

// Proposal is an agent's patch and what is known about it.
type Proposal struct {
	Assessment
	// Summary is the agent's own account, and is unverified.
	Summary string `json:"unverified_summary"`
	*patch.Patch
}

type savedProposal struct {
	SchemaVersion string `json:"schema_version"`
	// PatchSHA256 ties the assessment to the patch that was measured.
	PatchSHA256 string `json:"patch_sha256"`
	Proposal
}

func digest(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// Save writes the proposal into a folder.
func (p *Proposal) Save(dir string) error {
	data, err := json.MarshalIndent(savedProposal{proposalSchema, digest(p.Diff), *p}, "", "  ")
	if err != nil {
		return err
	}
	if err := files.Write(filepath.Join(dir, PatchFile), p.Diff); err != nil {
		return err
	}
	return files.Write(filepath.Join(dir, proposalFile), append(data, '\n'))
}

// OpenProposal reads what [Proposal.Save] wrote.
func OpenProposal(dir string) (*Proposal, error) {
	name := filepath.Join(dir, proposalFile)
	data, err := files.ReadText(name, patch.MaxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no proposal; perfgate advisor implement writes one", dir)
	}
	if err != nil {
		return nil, err
	}
	var saved savedProposal
	if err := files.DecodeJSON(data, &saved); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if saved.SchemaVersion != proposalSchema || saved.Patch == nil {
		return nil, fmt.Errorf("%s is not a %s file", name, proposalSchema)
	}
	if saved.Diff, err = files.Read(filepath.Join(dir, PatchFile), patch.MaxBytes); err != nil {
		return nil, err
	}
	if digest(saved.Diff) != saved.PatchSHA256 {
		return nil, fmt.Errorf("%s is not the patch that was measured; use git apply for an edited patch", filepath.Join(dir, PatchFile))
	}
	return &saved.Proposal, nil
}
