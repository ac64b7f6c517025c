package githubtest

import (
	"cmp"
	"net/http"
)

// Issue is one that is not a pull request.
type Issue struct{ Author, Title, Body, State string }

func (s *Server) issueJSON(number int) object {
	issue := s.Issues[number-1]
	return object{"number": number, "body": issue.Body, "state": issue.State, "user": object{"login": issue.Author}}
}

func (s *Server) listIssues(x exchange) (int, any) {
	all := []object{}
	for i, issue := range s.Issues {
		if query := x.URL.Query(); issue.State == query.Get("state") && issue.Author == query.Get("creator") {
			all = append(all, s.issueJSON(i+1))
		}
	}
	return http.StatusOK, x.page(all)
}

func (s *Server) createIssue(x exchange) (int, any) {
	issue := decode[Issue](x)
	issue.Author, issue.State = Bot, "open"
	s.Issues = append(s.Issues, issue)
	return http.StatusCreated, s.issueJSON(len(s.Issues))
}

func (s *Server) editIssue(x exchange) (int, any) {
	issue, edit := &s.Issues[x.number("issue_number")-1], decode[Issue](x)
	issue.Body, issue.State = cmp.Or(edit.Body, issue.Body), cmp.Or(edit.State, issue.State)
	return http.StatusOK, s.issueJSON(x.number("issue_number"))
}
