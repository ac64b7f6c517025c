package action

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/policy"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/targets"
)

// maxPushedCommits bounds the commits of one push whose pull requests are looked up.
const maxPushedCommits = 20

// grant is what maintainers have accepted with the label.
type grant struct {
	// Pulls are the pull requests in this change that have the label.
	Pulls []int
	// Whole is true when the label was given to this very commit, and so
	// accepts whatever it does. Otherwise it accepts what Ledgers record.
	Whole   bool
	Ledgers []deliver.Ledger
}

// renewsLedger is false while a label given to an earlier commit is in force.
func (g grant) renewsLedger() bool { return len(g.Pulls) == 0 || g.Whole }

// livePull reads the event's pull request as it is now, or else returns it as it was.
func (s *Step) livePull(ctx context.Context) *github.Pull {
	if s.token == "" || s.event.Pull.Number == 0 {
		return s.event.Pull
	}
	pull, err := s.client.Pull(ctx, s.event.Pull.Number)
	if err != nil {
		s.warn("read the pull request, so its labels are taken from the event", "pull-requests: read", err)
		return s.event.Pull
	}
	return pull
}

// ledger is nil when the pull request has no comment.
func (s *Step) ledger(ctx context.Context, j *job, pull *github.Pull) (*deliver.Ledger, error) {
	if s.token == "" {
		return nil, nil
	}
	thread, err := s.thread(ctx, j, pull, deliver.Claim{})
	if err != nil {
		return nil, err
	}
	return thread.Ledger(ctx)
}

// pullGrant is what the label accepts in a run for the pull request itself.
func (s *Step) pullGrant(ctx context.Context, j *job, live *github.Pull) grant {
	if !live.HasLabel(j.AcceptLabel) {
		return grant{}
	}
	e := s.event
	addedSincePush := !e.Pull.HasLabel(j.AcceptLabel) || e.Action == "" || e.Action == "opened" ||
		e.Action == "labeled" && strings.EqualFold(e.Label, j.AcceptLabel)
	g := grant{Pulls: []int{live.Number}, Whole: addedSincePush && live.Head == e.Pull.Head}
	ledger, err := s.ledger(ctx, j, live)
	s.warn("read what was accepted", "pull-requests: read", err)
	if ledger != nil {
		g.Whole, g.Ledgers = g.Whole || ledger.Head == s.head(), []deliver.Ledger{*ledger}
	}
	return g
}

// carriedGrant is what was accepted in the pull requests that make up a merge
// group or a push.
func (s *Step) carriedGrant(ctx context.Context, j *job, pulls []*github.Pull) (g grant) {
	for _, pull := range pulls {
		if !pull.HasLabel(j.AcceptLabel) || slices.Contains(g.Pulls, pull.Number) {
			continue
		}
		g.Pulls = append(g.Pulls, pull.Number)
		ledger, err := s.ledger(ctx, j, pull)
		s.warn("read what was accepted", "pull-requests: read", err)
		if ledger != nil {
			g.Ledgers = append(g.Ledgers, *ledger)
		} else if err == nil && (pull.MergeCommit != "" || s.event.QueueBase != "") {
			// With no comment there are no sizes, but a maintainer chose to merge this head.
			g.Whole = true
		}
	}
	return g
}

var queueRef = regexp.MustCompile(`/gh-readonly-queue/.*/pr-(\d+)-[0-9a-f]+$`)

// pullsIn finds the pull requests that a merge group or a push consists of.
func (s *Step) pullsIn(ctx context.Context, store *targets.Store, c change) ([]*github.Pull, error) {
	if parts := queueRef.FindStringSubmatch(s.event.Ref); parts != nil {
		number, _ := strconv.Atoi(parts[1])
		pull, err := s.client.Pull(ctx, number)
		if err != nil {
			return nil, err
		}
		return []*github.Pull{pull}, nil
	}
	commits := []targets.Revision{c.candidate}
	if s.event.Before != "" && s.event.Before == c.baseline.Commit {
		// A merge queue can land several pull requests in one push.
		if history, err := store.History(ctx, c.baseline, c.candidate); err == nil {
			commits = history[max(len(history)-maxPushedCommits, 0):]
		}
	}
	var pulls []*github.Pull
	for _, commit := range commits {
		found, err := s.client.PullsWithCommit(ctx, commit.Commit)
		if err != nil {
			return pulls, err
		}
		pulls = append(pulls, slices.DeleteFunc(found, func(p *github.Pull) bool {
			return p.MergeCommit != commit.Commit && p.Head != c.candidate.Commit
		})...)
	}
	return pulls, nil
}

// byLabel tells the label's acceptances from those of perfgate.toml.
// Those always have a size, and never a workload's ID.
func byLabel(a report.Acceptance) bool { return a.WorkloadID != "" || unbounded(a) }

func unbounded(a report.Acceptance) bool { return a.UpTo == nil && a.UpToValue == nil }

// acceptsWhole reports whether the label accepted whatever a report shows.
func acceptsWhole(r *report.Report) bool { return slices.ContainsFunc(r.Policy.Accepted, unbounded) }

func slower(v report.Verdict) bool {
	return v == report.VerdictRegressed || v == report.VerdictSuspected
}

// accept judges a report again with what the label accepts.
func (j *job) accept(r *report.Report) {
	if len(j.Grant.Pulls) == 0 {
		return
	}
	reason := "by the label " + j.AcceptLabel
	if j.Grant.Whole {
		r.Policy.Accepted = append(r.Policy.Accepted, report.Acceptance{Reason: reason})
	} else {
		r.Policy.Accepted = append(r.Policy.Accepted, deliver.Acceptances(j.Grant.Ledgers, r, reason)...)
	}
	if !slower(r.Verdict) && r.Verdict != report.VerdictFailed {
		return
	}
	policy.Judge(r)
	if slower(r.Verdict) && !j.sharded() {
		r.Notes = append(r.Notes, fmt.Sprintf("The label %s covers the workloads and sizes that were measured when it was added, "+
			"and this change goes beyond them. To accept it as it is now, remove the label and add it again.", j.AcceptLabel))
	}
}
