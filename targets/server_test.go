package targets_test

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/perfgate-jl/perfgate/gate/testkit"
)

const token = "not-a-real-token"

// server is git http-backend on loopback, with a repository at /owner/repo.
type server struct {
	*httptest.Server
	repoURL string

	mu   sync.Mutex
	seen []string // the Authorization headers
}

// serve asks for the token unless the repository is public.
func serve(t *testing.T, repo *testkit.Repo, public bool) *server {
	root := t.TempDir()
	check(t, os.Mkdir(filepath.Join(root, "owner"), 0o755))
	check(t, os.Symlink(repo.Dir, filepath.Join(root, "owner", "repo")))
	repo.Git("config", "uploadpack.allowFilter", "true")
	repo.Git("config", "uploadpack.allowAnySHA1InWant", "true")
	backend := &cgi.Handler{
		Path: testkit.Tool(t, "git"), Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"},
	}
	s := &server{}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.seen = append(s.seen, r.Header.Values("Authorization")...)
		s.mu.Unlock()
		if _, password, _ := r.BasicAuth(); !public && (password != token || len(r.Header.Values("Authorization")) != 1) {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	t.Cleanup(s.Close)
	s.repoURL = s.URL + "/owner/repo"
	return s
}

func (s *server) credentials() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}
