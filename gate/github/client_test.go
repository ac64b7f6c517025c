package github_test

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/perfgate-jl/perfgate/gate/github"
	"github.com/perfgate-jl/perfgate/gate/testkit/githubtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T, s *githubtest.Server, token string) *github.Client {
	t.Helper()
	c, err := github.NewClient(&github.Event{Owner: "acme", Repo: "Demo.jl", APIURL: s.APIURL(), ServerURL: s.URL}, token)
	check(t, err)
	c.Backoff = time.Millisecond
	return c
}

var sticky = github.Sticky{Pull: 7, Author: githubtest.Bot, Marker: "<!-- m -->"}

func say(text string) func(string) string {
	return func(string) string { return sticky.Marker + text }
}

func wantOnly(t *testing.T, s *githubtest.Server, text string) {
	t.Helper()
	if len(s.Comments) != 1 || s.Comments[0].Body != sticky.Marker+text {
		t.Errorf("comments: %+v", s.Comments)
	}
}

func TestCommentIsFoundAcrossPagesByMarkerAndAuthor(t *testing.T) {
	s := githubtest.New(t)
	for i := range 250 {
		s.Comments = append(s.Comments, github.Comment{ID: int64(i), Author: "visitor", Body: sticky.Marker + "a copy"})
	}
	s.Comments[3] = github.Comment{ID: 3, Author: githubtest.Bot, Body: "another tool quotes " + sticky.Marker}
	others := slices.Clone(s.Comments)
	c := connect(t, s, githubtest.Token)
	for _, text := range []string{"first", "second"} {
		_, err := c.Revise(t.Context(), sticky, say(text))
		check(t, err)
	}
	if diff := cmp.Diff(others, s.Comments[:250]); diff != "" {
		t.Error(diff)
	}
	s.Comments = s.Comments[250:]
	wantOnly(t, s, "second")
}

func TestFaultsNeverPostTwice(t *testing.T) {
	now := http.Header{"Retry-After": {"0"}}
	spent := http.Header{"X-Ratelimit-Remaining": {"0"}, "X-Ratelimit-Reset": {fmt.Sprint(time.Now().Unix())}}
	for name, faults := range map[string][]githubtest.Fault{
		"server error":            {{Status: 500}, {Status: 503}},
		"error after the storing": {{Status: 502, Late: true}},
		"429":                     {{Status: 429, Header: now}},
		"403, secondary limit":    {{Status: 403, Header: now}},
		"403, primary limit":      {{Status: 403, Header: spent}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := githubtest.New(t)
			s.Fail(githubtest.CreateComment, faults...)
			_, err := connect(t, s, githubtest.Token).Revise(t.Context(), sticky, say("text"))
			check(t, err)
			if diff := cmp.Diff([]string{githubtest.CreateComment}, s.Writes); diff != "" {
				t.Error(diff)
			}
			wantOnly(t, s, "text")
		})
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	s := githubtest.New(t)
	s.Fail(githubtest.ListComments, githubtest.Fault{Status: 429, Header: http.Header{"Retry-After": {"1"}}})
	start := time.Now()
	_, err := connect(t, s, githubtest.Token).Find(t.Context(), sticky)
	if check(t, err); time.Since(start) < time.Second {
		t.Error("the request was sent again too early")
	}
}

func TestLongRateLimitIsNotWaitedForNorTakenForARefusal(t *testing.T) {
	s := githubtest.New(t)
	s.Fail(githubtest.CreateComment, githubtest.Fault{Status: 403, Header: http.Header{"Retry-After": {"3600"}}})
	if _, err := connect(t, s, githubtest.Token).Revise(t.Context(), sticky, say("text")); err == nil || github.Refused(err) {
		t.Errorf("got %v", err)
	}
	if _, err := connect(t, s, githubtest.ReadOnlyToken).Revise(t.Context(), sticky, say("text")); !github.Refused(err) {
		t.Errorf("a read-only token gave %v", err)
	}
}

// during runs another job's work just before the first request for an operation.
func during(s *githubtest.Server, operation string, work func()) {
	done := false
	s.Hook = func(requested string) *githubtest.Fault {
		if requested == operation && !done {
			done = true
			work()
		}
		return nil
	}
}

func TestTwoJobsPostingAtOnceLeaveOneComment(t *testing.T) {
	s := githubtest.New(t)
	other := connect(t, s, githubtest.Token)
	during(s, githubtest.CreateComment, func() { _, _ = other.Revise(t.Context(), sticky, say("other")) })
	_, err := connect(t, s, githubtest.Token).Revise(t.Context(), sticky, say("ours"))
	check(t, err)
	wantOnly(t, s, "ours")
}

func TestCommentDeletedMeanwhileIsPostedAgain(t *testing.T) {
	s := githubtest.New(t)
	s.Comments = []github.Comment{{ID: 1, Author: githubtest.Bot, Body: sticky.Marker}}
	during(s, githubtest.EditComment, func() { s.Comments = nil })
	_, err := connect(t, s, githubtest.Token).Revise(t.Context(), sticky, say("text"))
	check(t, err)
	wantOnly(t, s, "text")
}

func commitImage(t *testing.T, c *github.Client, image string, month time.Month) string {
	t.Helper()
	urls, err := c.CommitImages(t.Context(), "plots", [][]byte{[]byte(image)}, time.Date(2027, month, 31, 0, 0, 0, 0, time.UTC))
	if err != nil {
		t.Error(err)
		return ""
	}
	return urls[0]
}

func images(s *githubtest.Server) []string {
	files := s.Files("plots")
	delete(files, "PERFGATE.md")
	return slices.Sorted(maps.Values(files))
}

func TestTwoJobsPushingAtOnceKeepBothImages(t *testing.T) {
	s := githubtest.New(t)
	ours, other := connect(t, s, githubtest.Token), connect(t, s, githubtest.Token)
	// The first race is to make the branch, the second to move it.
	for _, pair := range [][2]string{{"a", "b"}, {"c", "d"}} {
		during(s, githubtest.CreateCommit, func() { commitImage(t, other, pair[0], time.May) })
		commitImage(t, ours, pair[1], time.May)
	}
	if diff := cmp.Diff([]string{"a", "b", "c", "d"}, images(s)); diff != "" {
		t.Error(diff)
	}
}

func TestOldImagesArePrunedAndTheirAddressesLast(t *testing.T) {
	s := githubtest.New(t)
	c := connect(t, s, githubtest.Token)
	first := commitImage(t, c, "january", time.January)
	commitImage(t, c, "march", time.March)
	if last := commitImage(t, c, "may", time.May); last != commitImage(t, c, "may", time.May) {
		t.Error("the same image was committed twice")
	}
	if diff := cmp.Diff([]string{"march", "may"}, images(s)); diff != "" {
		t.Error(diff)
	}
	commit, path, _ := strings.Cut(strings.TrimPrefix(first, s.URL+"/acme/Demo.jl/blob/"), "/")
	if got := s.Files(commit)[strings.TrimSuffix(path, "?raw=true")]; got != "january" {
		t.Errorf("%s shows %q", first, got)
	}
}

func TestImagesNeverGoToSomebodyElsesBranch(t *testing.T) {
	s := githubtest.New(t)
	s.AddBranch("main", map[string]string{"Project.toml": ""})
	_, err := connect(t, s, githubtest.Token).CommitImages(t.Context(), "main", [][]byte{{'a'}}, time.Now())
	if err == nil || len(s.Writes) > 0 {
		t.Errorf("got %v after %v", err, s.Writes)
	}
}

func TestAttachReplacesAnEarlierAsset(t *testing.T) {
	s := githubtest.New(t)
	s.Assets = map[string]string{"report.html": "old", "source.zip": "kept"}
	s.Fail(githubtest.UploadAsset, githubtest.Fault{Status: 502, Late: true})
	check(t, connect(t, s, githubtest.Token).Attach(t.Context(), "v1.0.0", "report.html", []byte("new")))
	if diff := cmp.Diff(map[string]string{"report.html": "new", "source.zip": "kept"}, s.Assets); diff != "" {
		t.Error(diff)
	}
}

func TestArtifactIsTheNewestAndIsLimited(t *testing.T) {
	s := githubtest.New(t)
	for _, name := range []string{"old", "new"} {
		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		_, err := w.Create(name)
		check(t, errors.Join(err, w.Close()))
		s.Artifacts = append(s.Artifacts, githubtest.Artifact{Name: "report", Zip: archive.Bytes()})
	}
	c := connect(t, s, githubtest.Token)
	artifact, err := c.Artifact(t.Context(), 1, "report", 1<<20)
	check(t, err)
	_, err = fs.Stat(artifact.Files, "new")
	check(t, err)
	if _, err := c.Artifact(t.Context(), 1, "report", 10); err == nil || !strings.Contains(err.Error(), "over the limit") {
		t.Errorf("a large artifact gave %v", err)
	}
	if _, err := c.Artifact(t.Context(), 1, "other", 1<<20); !errors.Is(err, github.ErrNoArtifact) {
		t.Errorf("a missing artifact gave %v", err)
	}
}
