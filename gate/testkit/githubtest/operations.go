package githubtest

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/perfgate-jl/perfgate/gate/github"
)

const repo = "/repos/{owner}/{repo}"

// The operations that tests name.
const (
	GetPull       = "GET " + repo + "/pulls/{pull_number}"
	ListComments  = "GET " + repo + "/issues/{issue_number}/comments"
	CreateComment = "POST " + repo + "/issues/{issue_number}/comments"
	EditComment   = "PATCH " + repo + "/issues/comments/{comment_id}"
	CreateCommit  = "POST " + repo + "/git/commits"
	UploadAsset   = "POST " + repo + "/releases/{release_id}/assets"
)

var operations = map[string]handler{
	// A workflow's token belongs to no user.
	"GET /user": func(*Server, exchange) (int, any) { return http.StatusForbidden, nil },

	GetPull:                  (*Server).getPull,
	"GET " + repo + "/pulls": (*Server).pullsFrom,
	"GET " + repo + "/commits/{commit_sha}/pulls": (*Server).pullsWithCommit,

	ListComments:  (*Server).listComments,
	CreateComment: (*Server).createComment,
	EditComment:   (*Server).editComment,
	"DELETE " + repo + "/issues/comments/{comment_id}": (*Server).deleteComment,

	"GET " + repo + "/issues":                  (*Server).listIssues,
	"POST " + repo + "/issues":                 (*Server).createIssue,
	"PATCH " + repo + "/issues/{issue_number}": (*Server).editIssue,

	"GET " + repo + "/git/ref/{ref}":            (*Server).getRef,
	"POST " + repo + "/git/refs":                (*Server).createRef,
	"PATCH " + repo + "/git/refs/{ref}":         (*Server).updateRef,
	"GET " + repo + "/git/commits/{commit_sha}": (*Server).getCommit,
	CreateCommit:                            (*Server).createCommit,
	"GET " + repo + "/git/trees/{tree_sha}": (*Server).getTree,
	"POST " + repo + "/git/trees":           (*Server).createTree,

	"GET " + repo + "/actions/runs/{run_id}/artifacts":                  (*Server).listArtifacts,
	"GET " + repo + "/actions/artifacts/{artifact_id}/{archive_format}": (*Server).downloadArtifact,

	"GET " + repo + "/releases/tags/{tag}":           (*Server).getRelease,
	"DELETE " + repo + "/releases/assets/{asset_id}": (*Server).deleteAsset,
	UploadAsset: (*Server).uploadAsset,
}

// PullJSON is a pull request as events and the API give it, less what perfgate does not read.
func PullJSON(p *github.Pull) map[string]any {
	labels := []object{}
	for _, name := range p.Labels {
		labels = append(labels, object{"name": name})
	}
	pull := object{
		"number": p.Number, "labels": labels,
		"head": object{"sha": p.Head, "ref": p.HeadBranch, "repo": RepositoryJSON(p.HeadRepo)},
		"base": object{"sha": p.Base, "ref": p.BaseBranch, "repo": RepositoryJSON(RepositoryID)},
	}
	if p.MergeCommit != "" {
		pull["merged_at"], pull["merge_commit_sha"] = someTime, p.MergeCommit
	}
	return pull
}

// RepositoryJSON is the repository, or a fork of it for any other ID.
func RepositoryJSON(id int64) map[string]any {
	owner := repositoryOwner(id)
	return object{"id": id, "full_name": owner + "/Demo.jl", "owner": object{"login": owner}, "default_branch": "main"}
}

func repositoryOwner(id int64) string {
	if id == RepositoryID {
		return "acme"
	}
	return fmt.Sprint("fork", id)
}

func (s *Server) getPull(x exchange) (int, any) {
	if p := s.Pulls[x.number("pull_number")]; p != nil {
		return http.StatusOK, PullJSON(p)
	}
	return http.StatusNotFound, nil
}

func (s *Server) pullsFrom(x exchange) (int, any) {
	return s.pullsWhere(x, func(p *github.Pull) bool {
		return p.MergeCommit == "" && repositoryOwner(p.HeadRepo)+":"+p.HeadBranch == x.URL.Query().Get("head")
	})
}

func (s *Server) pullsWithCommit(x exchange) (int, any) {
	commit := x.PathValue("commit_sha")
	return s.pullsWhere(x, func(p *github.Pull) bool { return p.MergeCommit == commit || p.Head == commit })
}

func (s *Server) pullsWhere(x exchange, wanted func(*github.Pull) bool) (int, any) {
	all := []object{}
	for _, number := range slices.Sorted(maps.Keys(s.Pulls)) {
		if wanted(s.Pulls[number]) {
			all = append(all, PullJSON(s.Pulls[number]))
		}
	}
	return http.StatusOK, x.page(all)
}

func commentJSON(c github.Comment) object {
	return object{"id": c.ID, "body": c.Body, "html_url": c.URL, "user": object{"login": c.Author}}
}

func (s *Server) listComments(x exchange) (int, any) {
	all := []object{}
	for _, c := range s.Comments {
		all = append(all, commentJSON(c))
	}
	return http.StatusOK, x.page(all)
}

func commentBody(x exchange) (body string, fits bool) {
	body = decode[struct{ Body string }](x).Body
	return body, utf8.RuneCountInString(body) <= 65536
}

func (s *Server) createComment(x exchange) (int, any) {
	body, fits := commentBody(x)
	if !fits {
		return http.StatusUnprocessableEntity, nil
	}
	s.lastID++
	url := fmt.Sprintf("%s/%s/pull/%d#issuecomment-%d", s.URL, Repository, x.number("issue_number"), s.lastID)
	s.Comments = append(s.Comments, github.Comment{ID: s.lastID, Author: Bot, Body: body, URL: url})
	return http.StatusCreated, commentJSON(s.Comments[len(s.Comments)-1])
}

func (s *Server) commentIndex(x exchange) int {
	return slices.IndexFunc(s.Comments, func(c github.Comment) bool { return c.ID == int64(x.number("comment_id")) })
}

func (s *Server) editComment(x exchange) (int, any) {
	i := s.commentIndex(x)
	body, fits := commentBody(x)
	switch {
	case i < 0:
		return http.StatusNotFound, nil
	case !fits:
		return http.StatusUnprocessableEntity, nil
	}
	s.Comments[i].Body = body
	return http.StatusOK, commentJSON(s.Comments[i])
}

func (s *Server) deleteComment(x exchange) (int, any) {
	i := s.commentIndex(x)
	if i < 0 {
		return http.StatusNotFound, nil
	}
	s.Comments = slices.Delete(s.Comments, i, i+1)
	return http.StatusNoContent, nil
}

func (s *Server) listArtifacts(x exchange) (int, any) {
	all := []object{}
	for i, artifact := range s.Artifacts {
		all = append(all, object{"id": i + 1, "name": artifact.Name, "size_in_bytes": len(artifact.Zip)})
	}
	return http.StatusOK, object{"total_count": len(all), "artifacts": x.page(all)}
}

func (s *Server) downloadArtifact(x exchange) (int, any) {
	x.reply.Set("Location", s.URL+"/storage/"+x.PathValue("artifact_id"))
	return http.StatusFound, nil
}

func (s *Server) serveStorage(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "" {
		s.t.Error("the token was sent to the artifact's storage")
	}
	_, _ = w.Write(s.Artifacts[exchange{Request: r}.number("id")-1].Zip)
}

// assetID stays the same as other assets come and go.
func assetID(name string) (id int) {
	for _, c := range name {
		id = (id*31 + int(c)) % 1_000_003
	}
	return id
}

func (s *Server) getRelease(x exchange) (int, any) {
	if !strings.HasPrefix(x.PathValue("tag"), "v") {
		return http.StatusNotFound, nil
	}
	assets := []object{}
	for name := range s.Assets {
		assets = append(assets, object{"id": assetID(name), "name": name})
	}
	return http.StatusOK, object{"id": 1, "assets": assets, "upload_url": s.APIURL() + "/repos/" + Repository + "/releases/1/assets{?name,label}"}
}

func (s *Server) deleteAsset(x exchange) (int, any) {
	maps.DeleteFunc(s.Assets, func(name, _ string) bool { return assetID(name) == x.number("asset_id") })
	return http.StatusNoContent, nil
}

func (s *Server) uploadAsset(x exchange) (int, any) {
	name := x.URL.Query().Get("name")
	if _, taken := s.Assets[name]; taken {
		return http.StatusUnprocessableEntity, nil
	}
	s.Assets[name] = string(x.body)
	return http.StatusCreated, object{"id": assetID(name), "name": name}
}
