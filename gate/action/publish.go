package action

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/deliver"
	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/render"
)

// artifactVariable holds the address of the uploaded artifact.
const artifactVariable = "PERFGATE_ARTIFACT_URL"

// Publish delivers the report and returns the exit status of its verdict,
// which no refusal by GitHub changes.
func (s *Step) Publish(ctx context.Context) (int, error) {
	j, err := s.loadJob()
	if err != nil {
		return report.ExitError, err
	}
	switch {
	case j.Mode != modePublish && j.Mode != modeHistory:
	case j.Verdict != "":
		return report.ExitError, errors.New(j.Reason)
	case j.Mode == modePublish:
		return report.ExitOK, s.relay(ctx, j)
	default:
		return report.ExitOK, s.keepHistory(ctx, j)
	}
	r := s.unmeasured(cmp.Or(j.Verdict, report.VerdictError), cmp.Or(j.Reason, "the measuring step ended without a report; see its log"))
	if j.Written {
		if r, err = report.Load(j.Out); err != nil {
			return report.ExitError, err
		}
	}
	s.setOutputs(j, r)
	if !j.sharded() {
		s.deliver(ctx, j, r)
	} else if r.ExitCode() != report.ExitOK {
		s.runner.Errorf("%s", render.Headline(r))
	}
	return r.ExitCode(), nil
}

func (s *Step) deliver(ctx context.Context, j *job, r *report.Report) {
	if s.narrate(ctx, j, r) {
		s.warn("add the advisor's text to the report folder", "", rewrite(j.Out, r))
	}
	text := s.text(ctx, j, r, s.runner.Getenv(artifactVariable), s.event.RunID)
	s.annotate(ctx, j, r)
	deliver.Summarise(s.runner, text)
	switch {
	case j.Dry:
		s.print(text)
		if j.Written {
			s.runner.Infof("The report is in %s.", j.Out)
		}
	case r.Verdict == report.VerdictCancelled:
		// A newer run usually is the cause, and the comment stays marked as out of date.
	case j.Comment && s.event.Pull != nil:
		var ledger *deliver.Ledger
		if j.Grant.renewsLedger() {
			ledger = deliver.NewLedger(s.head(), r)
		}
		err := s.comment(ctx, j, s.livePull(ctx), s.claim(), text, ledger)
		if github.Refused(err) && s.event.Pull.Fork {
			s.runner.Noticef("A fork's pull request cannot comment, so the report is in the job summary. A workflow with `mode: publish` can post it.")
		} else {
			s.warn("comment, so the report is only in the job summary", "pull-requests: write", err)
		}
	case j.AttachToRelease && j.Written && s.event.Tag() != "":
		s.warn("attach the report to the release "+s.event.Tag(), "contents: write",
			deliver.Attach(ctx, s.client, s.event.Tag(), j.Out, strings.ReplaceAll(j.reportName(), "%", "_")))
	}
}

func (s *Step) setOutputs(j *job, r *report.Report) {
	s.setOutput("verdict", r.Verdict)
	counts := r.Counts().ByStatus
	for _, status := range []report.Status{
		report.StatusRegressed, report.StatusSuspected, report.StatusImproved, report.StatusUnchanged,
		report.StatusInconclusive, report.StatusFailed, report.StatusUnavailable, report.StatusAdded, report.StatusRemoved,
		report.StatusUntouched,
	} {
		s.setOutput(string(status), counts[status])
	}
	if !j.Written {
		return
	}
	for name, file := range map[string]string{
		"report-dir": "", "report-json": deliver.JSONFile, "report-md": deliver.MarkdownFile,
		"report-html": deliver.HTMLFile, "junit-xml": deliver.JUnitFile,
	} {
		s.setOutput(name, filepath.Join(j.Out, file))
	}
}

// narrate asks the advisor about a report's regressions, and reports whether it did.
func (s *Step) narrate(ctx context.Context, j *job, r *report.Report) bool {
	anySlower := slices.ContainsFunc(r.Comparisons, func(c report.Comparison) bool { return c.Status.Slower() })
	if j.Advisor == nil || !anySlower || r.Verdict == report.VerdictCancelled {
		return false
	}
	config, err := advisor.Parse(j.Advisor)
	if key := s.runner.GetInput("advisor-key"); err == nil && key != "" && config.KeyVariable() != "" {
		err = os.Setenv(config.KeyVariable(), key)
	}
	if err != nil {
		s.warn("ask the advisor", "", err)
		return false
	}
	r.Narrative = config.Narrate(ctx, r.Advice)
	return true
}

func rewrite(dir string, r *report.Report) error {
	folder, err := deliver.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Write(r), folder.Close())
}

// text returns the function that renders a report for a comment or a summary,
// after committing its plots if they go to a branch.
func (s *Step) text(ctx context.Context, j *job, r *report.Report, artifactURL string, run int64) func(int) string {
	options := render.CommentOptions{
		ArtifactURL: artifactURL, RunURL: s.event.RunURL(run), NoChart: j.Plots == "none", Trends: j.Trends,
	}
	fork := s.event.Pull != nil && s.event.Pull.Fork
	if j.Plots == "branch" && !j.Dry && !fork && r.Verdict != report.VerdictCancelled {
		var err error
		options.ImageURL, err = deliver.HostPlots(ctx, s.client, j.PlotsBranch, r)
		s.warn("commit the plots, so the chart is drawn with Mermaid", "contents: write", err)
	}
	return func(maxBytes int) string {
		options.MaxBytes = maxBytes
		return render.Comment(r, options)
	}
}

func (s *Step) print(text func(int) string) {
	s.runner.Infof("This is a dry run, which writes nothing to GitHub. The comment would be:")
	deliver.Verbatim(s.runner, func() { s.runner.Infof("%s", text(github.MaxCommentBytes)) })
}

func (s *Step) markOutdated(ctx context.Context, j *job, pull *github.Pull, claim deliver.Claim) error {
	thread, err := s.thread(ctx, j, pull, claim)
	if err != nil {
		return err
	}
	return thread.MarkOutdated(ctx, s.event.RunURL(claim.Run))
}

func (s *Step) comment(ctx context.Context, j *job, pull *github.Pull, claim deliver.Claim, text func(int) string, ledger *deliver.Ledger) error {
	thread, err := s.thread(ctx, j, pull, claim)
	if err != nil {
		return err
	}
	comment, written, err := thread.Post(ctx, text, ledger)
	if err != nil {
		return err
	}
	s.setOutput("comment-url", comment.URL)
	switch {
	case !written:
		s.runner.Infof("The comment belongs to a newer run, and is left as it is.")
	case !strings.EqualFold(comment.Author, thread.Author):
		s.runner.Warningf("The token comments as %[1]s. Set the input `comment-author: %[1]s`, or each run will add a comment.", comment.Author)
	}
	return nil
}
