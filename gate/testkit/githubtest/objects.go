package githubtest

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
)

// The objects of the Git database: a blob is a string, and a tree holds hashes by name.
type (
	tree   map[string]string
	commit struct {
		Tree    string
		Parents []string
	}
)

func (s *Server) store(value any) string {
	hash := fmt.Sprintf("%.20x", sha256.Sum256(fmt.Appendf(nil, "%#v", value)))
	s.objects[hash] = value
	return hash
}

// AddBranch makes a branch that holds these files at its top.
func (s *Server) AddBranch(name string, files map[string]string) {
	top := tree{}
	for path, content := range files {
		top[path] = s.store(content)
	}
	s.refs["refs/heads/"+name] = s.store(commit{Tree: s.store(top)})
}

// AddCommit makes the API know a commit's parents.
func (s *Server) AddCommit(hash string, parents ...string) {
	s.objects[hash] = commit{Parents: parents}
}

// Files returns the files of a commit or a branch, by path.
func (s *Server) Files(revision string) map[string]string {
	if tip, ok := s.refs["refs/heads/"+revision]; ok {
		revision = tip
	}
	files := map[string]string{}
	var walk func(path, hash string)
	walk = func(path, hash string) {
		switch value := s.objects[hash].(type) {
		case commit:
			walk(path, value.Tree)
		case tree:
			for name, child := range value {
				walk(path+"/"+name, child)
			}
		case string:
			files[path[1:]] = value
		}
	}
	walk("", revision)
	return files
}

func (s *Server) refJSON(ref string) object {
	return object{"ref": ref, "object": object{"type": "commit", "sha": s.refs[ref]}}
}

func (s *Server) getRef(x exchange) (int, any) {
	if ref := "refs/" + x.PathValue("ref"); s.refs[ref] != "" {
		return http.StatusOK, s.refJSON(ref)
	}
	return http.StatusNotFound, nil
}

type refChange struct {
	Ref, SHA string
	Force    bool
}

func (s *Server) createRef(x exchange) (int, any) {
	change := decode[refChange](x)
	if s.refs[change.Ref] != "" {
		return http.StatusUnprocessableEntity, nil
	}
	s.refs[change.Ref] = change.SHA
	return http.StatusCreated, s.refJSON(change.Ref)
}

func (s *Server) updateRef(x exchange) (int, any) {
	ref, change := "refs/"+x.PathValue("ref"), decode[refChange](x)
	next, _ := s.objects[change.SHA].(commit)
	if !change.Force && change.SHA != s.refs[ref] && !slices.Contains(next.Parents, s.refs[ref]) {
		return http.StatusUnprocessableEntity, nil
	}
	s.refs[ref] = change.SHA
	return http.StatusOK, s.refJSON(ref)
}

func (s *Server) getCommit(x exchange) (int, any) {
	hash := x.PathValue("commit_sha")
	found, ok := s.objects[hash].(commit)
	if !ok {
		return http.StatusNotFound, nil
	}
	parents := []object{}
	for _, parent := range found.Parents {
		parents = append(parents, object{"sha": parent})
	}
	return http.StatusOK, object{"sha": hash, "tree": object{"sha": found.Tree}, "parents": parents}
}

func (s *Server) createCommit(x exchange) (int, any) {
	return http.StatusCreated, object{"sha": s.store(decode[commit](x))}
}

func (s *Server) treeJSON(hash string) object {
	entries := []object{}
	for name, child := range s.objects[hash].(tree) {
		entry := object{"path": name, "sha": child, "type": "blob", "mode": "100644"}
		if _, folder := s.objects[child].(tree); folder {
			entry["type"], entry["mode"] = "tree", "040000"
		}
		entries = append(entries, entry)
	}
	return object{"sha": hash, "tree": entries}
}

func (s *Server) getTree(x exchange) (int, any) {
	return http.StatusOK, s.treeJSON(x.PathValue("tree_sha"))
}

func (s *Server) createTree(x exchange) (int, any) {
	request := decode[struct {
		Base string `json:"base_tree"`
		Tree []struct{ Path, SHA, Content string }
	}](x)
	made := tree{}
	if base, ok := s.objects[request.Base].(tree); ok {
		maps.Copy(made, base)
	}
	for _, entry := range request.Tree {
		if made[entry.Path] = entry.SHA; entry.SHA == "" {
			made[entry.Path] = s.store(entry.Content)
		}
	}
	return http.StatusCreated, s.treeJSON(s.store(made))
}
