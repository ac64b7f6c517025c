// Package githubtest is a GitHub Enterprise server on loopback, for tests. It
// checks each request and each reply against GitHub's OpenAPI description, and
// adds what that leaves out: permissions, paging and the size of a comment.
package githubtest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"

	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/testkit"
)

// The one repository, its tokens and the author of their comments.
const (
	Repository    = "acme/Demo.jl"
	RepositoryID  = 1
	Token         = "token-that-writes"
	ReadOnlyToken = "token-that-reads"
	Bot           = "github-actions[bot]"
)

const apiPrefix = "/api/v3"

// Server is the state of the repository. A test changes it only between requests.
type Server struct {
	URL string
	// Pulls are keyed by number.
	Pulls    map[int]*github.Pull
	Comments []github.Comment
	// Issues are numbered from 1.
	Issues []Issue
	// Artifacts are those of every run; an artifact's ID is its place, from 1.
	Artifacts []Artifact
	// Assets are the files of every release, by name.
	Assets map[string]string
	// Writes lists the operations that changed something.
	Writes []string
	// Hook runs before each operation, which it may answer with a fault.
	Hook func(operation string) *Fault

	t       testing.TB
	mu      sync.Mutex
	mux     *http.ServeMux
	lastID  int64
	objects map[string]any
	refs    map[string]string
}

// Artifact is a zip file.
type Artifact struct {
	Name string
	Zip  []byte
}

// Fault is a failure to answer with.
type Fault struct {
	Status int
	Header http.Header
	// Late lets the operation take effect first.
	Late bool
}

// New starts a server, or skips the test if the description is not installed.
func New(t testing.TB) *Server {
	t.Helper()
	spec, err := describe(filepath.Join(testkit.NodeModules(t), "@octokit", "openapi", "generated", "api.github.com.json"))
	if err != nil {
		t.Fatal(err)
	}
	s := &Server{
		Pulls: map[int]*github.Pull{}, Assets: map[string]string{},
		t: t, mux: http.NewServeMux(), lastID: 1000, objects: map[string]any{}, refs: map[string]string{},
	}
	for operation, handle := range operations {
		method, path, _ := strings.Cut(operation, " ")
		item := spec.Paths.Value(path)
		route := &routers.Route{Spec: spec, Path: path, PathItem: item, Method: method, Operation: item.GetOperation(method)}
		// A ref's name has slashes.
		pattern := method + " " + apiPrefix + strings.Replace(path, "{ref}", "{ref...}", 1)
		s.mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.serve(w, r, route, handle) })
	}
	s.mux.HandleFunc("GET /storage/{id}", s.serveStorage)
	s.mux.HandleFunc(apiPrefix+"/", func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("unexpected request %s %s", r.Method, r.URL)
		http.NotFound(w, r)
	})
	server := httptest.NewServer(s.mux)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// APIURL is the value of GITHUB_API_URL.
func (s *Server) APIURL() string { return s.URL + apiPrefix }

// ServeGit serves the repository in dir as a private one, which either token may fetch and one may push to.
func (s *Server) ServeGit(dir string) {
	backend := &cgi.Handler{
		Path: testkit.Tool(s.t, "git"), Stderr: io.Discard,
		Args: []string{"-c", "uploadpack.allowAnySHA1InWant=true", "-c", "http.receivepack=true", "http-backend"},
		Env:  []string{"GIT_PROJECT_ROOT=" + dir, "GIT_HTTP_EXPORT_ALL=1", "GIT_CONFIG_GLOBAL=" + os.DevNull},
	}
	for _, prefix := range []string{"/" + Repository, "/" + Repository + ".git"} {
		s.mux.Handle(prefix+"/", http.StripPrefix(prefix, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, token, _ := r.BasicAuth(); token != Token && token != ReadOnlyToken {
				w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
				w.WriteHeader(http.StatusUnauthorized)
				return
			}
			if _, token, _ := r.BasicAuth(); token != Token && strings.Contains(r.RequestURI, "git-receive-pack") {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			// CGI needs the length of a body that was sent in chunks.
			body, _ := io.ReadAll(r.Body)
			r.Body, r.ContentLength, r.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			backend.ServeHTTP(w, r)
		})))
	}
}

// exchange is one request and the headers of its reply.
type exchange struct {
	*http.Request
	body  []byte
	reply http.Header
}

func (x exchange) number(name string) int {
	n, _ := strconv.Atoi(x.PathValue(name))
	return n
}

// decode reads a body that has been validated already.
func decode[T any](x exchange) (value T) {
	_ = json.Unmarshal(x.body, &value)
	return value
}

// page returns the requested page of a listing.
func (x exchange) page(all []object) []object {
	query := x.URL.Query()
	number, _ := strconv.Atoi(query.Get("page"))
	size, err := strconv.Atoi(query.Get("per_page"))
	if err != nil {
		size = 30
	}
	end := max(number, 1) * size
	if end < len(all) {
		query.Set("page", strconv.Itoa(max(number, 1)+1))
		x.reply.Set("Link", fmt.Sprintf(`<http://%s%s?%s>; rel="next"`, x.Host, x.URL.Path, query.Encode()))
	}
	return all[min(end-size, len(all)):min(end, len(all))]
}

// handler returns a status and, on success, the members of the reply that matter.
type handler func(*Server, exchange) (int, any)

func (s *Server) serve(w http.ResponseWriter, r *http.Request, route *routers.Route, handle handler) {
	operation := route.Method + " " + route.Path
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	request := &openapi3filter.RequestValidationInput{
		Request: r, Route: route, PathParams: map[string]string{},
		// An asset may have any media type, which the description cannot say.
		Options: &openapi3filter.Options{SkipSettingDefaults: true, ExcludeRequestBody: operation == UploadAsset},
	}
	for _, parameter := range slices.Concat(route.PathItem.Parameters, route.Operation.Parameters) {
		if name := parameter.Value.Name; parameter.Value.In == openapi3.ParameterInPath {
			request.PathParams[name] = r.PathValue(name)
		}
	}
	if err := openapi3filter.ValidateRequest(r.Context(), request); err != nil {
		s.t.Errorf("%s: invalid request: %v", operation, err)
	}
	if owner := r.PathValue("owner"); owner != "" && owner+"/"+r.PathValue("repo") != Repository {
		s.t.Errorf("%s: another repository", r.URL)
	}
	status, value := s.answer(exchange{r, body, w.Header()}, operation, handle)
	var reply []byte
	switch {
	case status >= http.StatusBadRequest:
		reply, _ = json.Marshal(object{"message": http.StatusText(status), "documentation_url": "https://docs.github.com/rest"})
	case value != nil:
		reply, _ = json.Marshal(complete(route.Operation.Responses.Status(status).Value.Content["application/json"].Schema.Value, value))
	}
	w.Header().Set("Content-Type", "application/json")
	err := openapi3filter.ValidateResponse(r.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: request, Status: status, Header: w.Header(), Body: io.NopCloser(bytes.NewReader(reply)),
	})
	if err != nil {
		s.t.Errorf("%s: invalid reply: %v", operation, err)
	}
	w.WriteHeader(status)
	_, _ = w.Write(reply)
}

func (s *Server) answer(x exchange, operation string, handle handler) (status int, value any) {
	var fault *Fault
	if s.Hook != nil {
		fault = s.Hook(operation)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	token, writes := strings.TrimPrefix(x.Header.Get("Authorization"), "Bearer "), x.Method != http.MethodGet
	switch {
	case token != Token && token != ReadOnlyToken:
		return http.StatusUnauthorized, nil
	case writes && token == ReadOnlyToken:
		return http.StatusForbidden, nil
	case fault == nil || fault.Late:
		if status, value = handle(s, x); writes && status < http.StatusBadRequest {
			s.Writes = append(s.Writes, operation)
		}
	}
	if fault != nil {
		maps.Copy(x.reply, fault.Header)
		return fault.Status, nil
	}
	return status, value
}

// Fail answers the next requests for an operation with these faults, in order.
func (s *Server) Fail(operation string, faults ...Fault) {
	s.Hook = func(requested string) *Fault {
		if requested != operation || len(faults) == 0 {
			return nil
		}
		fault := &faults[0]
		faults = faults[1:]
		return fault
	}
}
