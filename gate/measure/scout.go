package measure

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/perfgate-jl/perfgate/gate/report"
	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Scout is a target's first worker. It lists the suite, tries every workload
// and saves the code it compiled for the others. It gives no evidence, since
// it does not run that saved code.
type Scout struct {
	*suite.Session
	Post   *Post
	seed   uint32
	opened time.Time
	// failures are not yet confirmed by a second worker.
	failures map[string]*report.Problem
}

// Scout starts a scout. The caller must close it.
func (b *Bench) Scout(ctx context.Context, site worker.Site, seed uint32) (*Scout, error) {
	s := &Scout{Post: &Post{Site: site, Tasks: map[string]*suite.Task{}, paces: map[string]pace{}}, seed: seed, opened: time.Now()}
	return s, s.open(ctx)
}

func (s *Scout) open(ctx context.Context) (err error) {
	if s.Session, err = suite.Open(ctx, s.Post.Site, s.seed); err != nil {
		return err
	}
	if err = s.Track(ctx); err != nil {
		s.Close()
	}
	return err
}

// Close ends the scout's worker.
func (s *Scout) Close() {
	if s.Session != nil {
		s.Session.Close()
		s.Session = nil
	}
}

// Survey finds the pace of the post's tasks, for as long as limit allows, and builds its image.
func (b *Bench) Survey(ctx context.Context, s *Scout, tasks []*suite.Task, limit time.Time) error {
	loaded, err := s.Load(ctx)
	if err != nil {
		return err
	}
	s.Post.startup, s.Post.room = time.Since(s.opened), loaded.Room
	s.Post.overlap = int(loaded.IdleTime / max(float64(s.Post.startup)-loaded.IdleTime, 1))
	warm := slices.DeleteFunc(slices.Clone(tasks), func(t *suite.Task) bool { return !t.Repeats() })
	if len(warm) == 0 {
		s.Post.memory = loaded.Memory
		return nil
	}
	first := s.Session
	s.failures = map[string]*report.Problem{}
	for _, task := range warm {
		if time.Now().After(limit) {
			break
		}
		var failures map[string]*report.Problem
		if failures, s.Session, err = b.attempt(ctx, s.Post, s.Session, []*suite.Task{task}, s.seed); err != nil {
			return err
		}
		if problem := failures[task.ID]; problem != nil {
			s.failures[task.ID] = problem
		}
	}
	if s.Session != first || !s.Alive() {
		// What the first worker compiled died with it.
		s.Close()
		if err := s.open(ctx); err != nil {
			return err
		}
		warm = slices.DeleteFunc(warm, func(t *suite.Task) bool { _, ok := s.Post.paces[t.ID]; return !ok })
		if _, s.Session, err = b.attempt(ctx, s.Post, s.Session, warm, s.seed); err != nil {
			return err
		}
	}
	if loaded, err = s.Load(ctx); err == nil {
		s.Post.memory = loaded.Memory
		var image string
		if image, err = s.BuildImage(ctx); err == nil {
			s.Post.Image = image
		}
	}
	problem, err := AsProblem(err)
	if problem != nil && s.Post.Warn != nil {
		s.Post.Warn("The compiled workloads could not be saved, so every worker compiled them again, which only takes longer: " + problem.Describe())
	}
	return err
}

// Muster confirms the failures that closed scouts met, and forms their posts into a group.
func (b *Bench) Muster(ctx context.Context, scouts []*Scout) (*Group, error) {
	group := &Group{}
	for _, s := range scouts {
		group.Posts = append(group.Posts, s.Post)
	}
	// Code in an image runs a little differently, so all sides have one or none does.
	if slices.ContainsFunc(group.Posts, func(p *Post) bool { return p.Image == "" && len(p.paces) > 0 }) {
		for _, post := range group.Posts {
			post.Image = ""
		}
	}
	for _, s := range scouts {
		var failed []*suite.Task
		for id := range s.failures {
			failed = append(failed, s.Post.Tasks[id])
		}
		slices.SortFunc(failed, byID)
		if err := b.retry(ctx, s.Post, failed, s.failures, s.seed); err != nil && !errors.Is(err, ErrBudget) {
			return group, err
		}
	}
	return group, nil
}
