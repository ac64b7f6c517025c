package suite

import (
	"context"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/worker"
)

// Session is a worker at a site, and what has been declared in it.
type Session struct {
	*worker.Worker
	Site     worker.Site
	declared map[string]error
}

// Open starts a fresh worker.
func Open(ctx context.Context, site worker.Site, seed uint32) (*Session, error) {
	w, err := worker.Start(ctx, site, seed)
	if err != nil {
		return nil, err
	}
	return &Session{Worker: w, Site: site, declared: map[string]error{}}, nil
}

// declare sends a request unless it was sent before, and then only repeats its error.
func (s *Session) declare(ctx context.Context, request worker.Request, reply any) error {
	key := strings.Join(request, "\x00")
	err, sent := s.declared[key]
	if !sent {
		err = s.Call(ctx, s.Site.TimeToLoad(), request, reply)
		s.declared[key] = err
	}
	return err
}

// Declare makes a task ready to take turns.
func (s *Session) Declare(ctx context.Context, task *Task) error {
	for _, request := range task.Declare {
		if err := s.declare(ctx, request, nil); err != nil {
			return err
		}
	}
	return nil
}

// Load finishes loading, and proves that the package came from the site's checkout.
func (s *Session) Load(ctx context.Context) (worker.Loaded, error) {
	return s.Prove(ctx, s.Site.TimeToLoad())
}

// Ready declares one task and finishes loading.
func (s *Session) Ready(ctx context.Context, task *Task) (worker.Loaded, error) {
	if err := s.Declare(ctx, task); err != nil {
		return worker.Loaded{}, err
	}
	return s.Load(ctx)
}

// Lacking is what scripts asked Pkg for: packages that the environment lacks,
// and the folders of packages to develop.
type Lacking struct{ Names, Paths []string }

// Lacking reports what the scripts loaded so far asked Pkg for.
func (s *Session) Lacking(ctx context.Context) (Lacking, error) {
	var lacking Lacking
	err := s.Call(ctx, s.Site.Timeout, worker.Request{"lacking"}, &lacking)
	return lacking, err
}
