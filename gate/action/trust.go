package action

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/advisor"
	"github.com/perfgate-jl/perfgate/gate/config"
	"github.com/perfgate-jl/perfgate/gate/files"
	"github.com/perfgate-jl/perfgate/targets"
)

// settingsFile is a revision's perfgate.toml: nil if it has none.
func settingsFile(ctx context.Context, store *targets.Store, revision targets.Revision) ([]byte, error) {
	data, err := store.ReadFile(ctx, revision, path.Join(store.Subdir(), config.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return append([]byte{}, data...), err
}

// trust puts a revision's perfgate.toml in force. Where the report goes, and
// which label accepts, is decided here and by no later file.
func (s *Step) trust(ctx context.Context, j *job, store *targets.Store, revision targets.Revision) (settings *config.Settings, err error) {
	if j.File, err = settingsFile(ctx, store, revision); err != nil {
		return nil, err
	}
	if settings, err = j.load(j.File); err == nil {
		j.adopt(settings, s.underAct())
	}
	return settings, err
}

// trustDefaultBranch configures a workflow_run job from the commit that it runs
// on, whatever is checked out.
func (s *Step) trustDefaultBranch(ctx context.Context, j *job, inputs *config.Settings) (err error) {
	if s.event.Trigger == nil {
		return fmt.Errorf("publishing another run's report takes the event workflow_run, and this is %s", s.event.Name)
	}
	store, err := s.openStore(ctx, inputs)
	if err != nil {
		s.runner.Infof("There is no checkout, so neither %s nor an advisor's configuration is read.", config.FileName)
		return nil
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	tip, err := store.Resolve(ctx, s.event.SHA)
	if err != nil {
		return err
	}
	settings, err := s.trust(ctx, j, store, tip)
	if err != nil {
		return err
	}
	s.readTrends(ctx, j, store)
	return j.readAdvisor(ctx, store, tip, settings)
}

// proposedSettings are those under which a proposed change is judged: the
// base's, unless it has none or a maintainer has accepted the change's own.
func (j *job) proposedSettings(ctx context.Context, store *targets.Store, c change, changed []string) (*config.Settings, error) {
	if slices.Contains(changed, path.Join(store.Subdir(), config.FileName)) {
		own, err := settingsFile(ctx, store, c.candidate)
		if err != nil {
			return nil, err
		}
		// Once merged, an unsound file would stop every later change.
		settings, err := j.load(own)
		switch {
		case err != nil:
			return nil, err
		case j.File == nil:
			j.note("This change adds %s. The base has none, so its settings apply.", config.FileName)
		case j.acceptsSettings(ctx, store, own):
			j.note("This change edits %s. Its own settings apply, because of the label %s.", config.FileName, j.AcceptLabel)
		default:
			j.note("This change edits %s, and is judged by the base's settings. The label %s puts its own in force.", config.FileName, j.AcceptLabel)
			return j.baseSettings()
		}
		j.File = own
		return settings, nil
	}
	return j.baseSettings()
}

func (j *job) baseSettings() (*config.Settings, error) {
	settings, err := j.load(j.File)
	if err != nil {
		return nil, fmt.Errorf("on the base, %w; a change that mends the file needs the label %s", err, j.AcceptLabel)
	}
	return settings, nil
}

// acceptsSettings reports whether the label was given to a commit with this
// perfgate.toml, so that a later commit cannot loosen the limits under it.
func (j *job) acceptsSettings(ctx context.Context, store *targets.Store, own []byte) bool {
	for _, ledger := range j.Grant.Ledgers {
		if accepted, err := store.Resolve(ctx, ledger.Head); err == nil {
			if file, err := settingsFile(ctx, store, accepted); err == nil && bytes.Equal(file, own) {
				return true
			}
		}
	}
	return j.Grant.Whole
}

// trustsSaved reports whether the checkout's copy of what PerfChecker's editor
// saved is the base's, or was accepted. It can narrow the selection of workloads.
func (j *job) trustsSaved(subdir string, changed []string) bool {
	saved := []string{config.EditorFile, config.SavedFile}
	if settings, err := j.load(j.File); err == nil && settings.LoadSaved() == nil {
		saved = append(saved, filepath.ToSlash(settings.Saved.File))
	}
	for _, name := range saved {
		if slices.Contains(changed, path.Join(subdir, name)) && !j.Grant.Whole {
			j.note("This change edits %s, so no saved configuration applies. The label %s puts it in force.", name, j.AcceptLabel)
			return false
		}
	}
	return true
}

// readAdvisor takes the advisor's configuration from a trusted revision, so
// that a change can neither redirect the key nor name a command.
func (j *job) readAdvisor(ctx context.Context, store *targets.Store, trusted targets.Revision, settings *config.Settings) (err error) {
	if settings.AdvisorConfig == "" {
		return nil
	}
	relative, err := filepath.Rel(settings.Repo, settings.AdvisorConfig)
	if name := path.Join(store.Subdir(), filepath.ToSlash(relative)); err == nil && filepath.IsLocal(name) {
		j.Advisor, err = store.ReadFile(ctx, trusted, name)
	} else {
		j.Advisor, err = files.Read(settings.AdvisorConfig, files.MaxSettingsBytes)
	}
	if err == nil {
		_, err = advisor.Parse(j.Advisor)
	}
	if err != nil {
		// An advisor is optional, so its faults must not keep out the change that mends them.
		j.Advisor = nil
		j.note("No advisor was asked: %v.", err)
	}
	return ctx.Err()
}
