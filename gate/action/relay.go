package action

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// The bounds on an artifact, which anybody who opens a pull request can fill.
const (
	maxArtifactBytes = 256 << 20
	maxRelayedBytes  = 64 << 20
	// maxRelayedValues bounds the memory that a report takes once it is decoded.
	maxRelayedValues = 3_000_000
	// maxCandidates bounds the requests that check whose a report is.
	maxCandidates = 5
)

// Relay posts the report of the run that a workflow_run event is about. It is
// the Action's mode publish as one command, told by flags in place of inputs.
func (s *Step) Relay(ctx context.Context, flags *config.Settings, token, author string) error {
	j := &job{Inputs: map[string]string{}, Author: author, Comment: true}
	for _, setting := range flags.Sources() {
		if setting.Source == config.SourceFlag {
			j.Inputs[setting.Name] = setting.Value
		}
	}
	j.adopt(flags, s.underAct())
	if err := errors.Join(s.useToken(token), s.trustDefaultBranch(ctx, j, flags)); err != nil {
		return err
	}
	return s.relay(ctx, j)
}

// relay comments for a run that could not. That run may have executed a
// stranger's code, so its artifact is only data: nothing in it is run, unpacked
// or posted as it stands.
func (s *Step) relay(ctx context.Context, j *job) error {
	run := s.event.Trigger
	if run.Event != "pull_request" {
		s.runner.Infof("The run was not for a pull request, so there is nothing to comment on.")
		return nil
	}
	pulls, err := s.client.PullsFrom(ctx, run.HeadOwner, run.HeadBranch)
	if err != nil {
		return fmt.Errorf("finding the pull request: %w", err)
	}
	pulls = slices.DeleteFunc(pulls, func(p *github.Pull) bool { return p.Head != run.Head || p.HeadRepo != run.HeadRepo })
	claim := deliver.Claim{Run: run.RunID, Attempt: run.Attempt, Head: run.Head}
	switch {
	case len(pulls) == 0:
		s.runner.Infof("No open pull request has the head %.7s any more.", run.Head)
	case s.event.Action == "completed":
		return s.relayReport(ctx, j, pulls, claim)
	case !j.Dry && len(pulls) == 1:
		return s.markOutdated(ctx, j, pulls[0], claim)
	}
	return nil
}

func (s *Step) relayReport(ctx context.Context, j *job, pulls []*github.Pull, claim deliver.Claim) error {
	if s.event.Trigger.Conclusion == "cancelled" {
		s.runner.Infof("The run was cancelled.")
		return nil
	}
	r, artifact, err := s.downloadReport(ctx, j, claim.Run)
	if r == nil {
		return err
	}
	pull, err := s.owner(ctx, r, pulls)
	if err != nil {
		return err
	}
	r.Run.SourceURL, r.Narrative = s.event.RepoURL(), nil
	s.narrate(ctx, j, r)
	s.setOutputs(j, r)
	text := s.text(ctx, j, r, fmt.Sprintf("%s/artifacts/%d", s.event.RunURL(claim.Run), artifact), claim.Run)
	deliver.Summarise(s.runner, text)
	if j.Dry {
		s.print(text)
		return nil
	}
	var ledger *deliver.Ledger
	if !pull.HasLabel(j.AcceptLabel) || acceptsWhole(r) {
		ledger = deliver.NewLedger(claim.Head, r)
	}
	return s.comment(ctx, j, pull, claim, text, ledger)
}

// downloadReport returns a run's report and the ID of its artifact. If there is none, it says so and returns nil.
func (s *Step) downloadReport(ctx context.Context, j *job, run int64) (*report.Report, int64, error) {
	artifact, err := s.client.Artifact(ctx, run, j.reportName(), maxArtifactBytes)
	if errors.Is(err, github.ErrNoArtifact) {
		s.runner.Noticef("The run left no artifact named %s. Its comment-key must be the same as this job's.", j.reportName())
		return nil, 0, nil
	}
	if err != nil {
		return nil, 0, fmt.Errorf("downloading the report, which needs `permissions: actions: read`: %w", err)
	}
	r, err := untrustedReport(artifact.Files)
	if err != nil {
		return nil, 0, fmt.Errorf("the artifact %s: %w", j.reportName(), err)
	}
	return r, artifact.ID, nil
}

func untrustedReport(archive *zip.Reader) (*report.Report, error) {
	file, err := archive.Open(deliver.JSONFile)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.LimitReader(file, maxRelayedBytes+1))
	switch {
	case err != nil:
		return nil, err
	case len(data) > maxRelayedBytes:
		return nil, fmt.Errorf("%s is over the limit of %d MiB", deliver.JSONFile, maxRelayedBytes>>20)
	case bytes.Count(data, []byte(",")) > maxRelayedValues:
		return nil, fmt.Errorf("%s has too many values, over the limit of %d", deliver.JSONFile, maxRelayedValues)
	}
	return report.Decode(data)
}

var commitHash = regexp.MustCompile(`^[0-9a-f]{40,64}$`)

// owner is the pull request whose head, or a test merge of it, a report measured.
// One branch can be the head of several.
func (s *Step) owner(ctx context.Context, r *report.Report, pulls []*github.Pull) (*github.Pull, error) {
	if len(pulls) > 1 {
		pulls = slices.DeleteFunc(pulls, func(p *github.Pull) bool { return r.Target(pullLabel(p.Number)) == nil })
	}
	if len(pulls) != 1 {
		return nil, errors.New("several pull requests have this head, and the report does not say which it is for")
	}
	pull := pulls[0]
	if len(r.Comparisons) == 0 && (r.Verdict == report.VerdictError || r.Verdict == report.VerdictNotCompared) {
		return pull, nil
	}
	// Candidates are listed last.
	for _, target := range slices.Backward(r.Targets[max(len(r.Targets)-maxCandidates, 0):]) {
		if target.Commit == pull.Head {
			return pull, nil
		}
		if !commitHash.MatchString(target.Commit) {
			continue
		}
		parents, err := s.client.Parents(ctx, target.Commit)
		if err != nil && !github.Refused(err) {
			return nil, err
		}
		if len(parents) == 2 && parents[1] == pull.Head {
			return pull, nil
		}
	}
	return nil, fmt.Errorf("the report is not about %.7s, the head of pull request %d", pull.Head, pull.Number)
}
