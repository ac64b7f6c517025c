package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	api "github.com/google/go-github/v62/github"
)

const (
	requestTimeout = 2 * time.Minute
	// maxTries bounds the attempts at one request.
	maxTries = 4
	// maxRateWait is the longest that a job idles for a rate limit, in all.
	maxRateWait = 5 * time.Minute
	pageSize    = 100
)

// Client calls the API of the event's repository.
type Client struct {
	// Backoff is the pause after a first server error. It doubles with each.
	Backoff time.Duration

	api         *api.Client
	owner, repo string
	repoURL     string
	waited      time.Duration
}

// NewClient returns a client for the event's server, which may be GitHub Enterprise.
func NewClient(e *Event, token string) (*Client, error) {
	base, err := url.Parse(strings.TrimSuffix(e.APIURL, "/") + "/")
	if err != nil {
		return nil, fmt.Errorf("GITHUB_API_URL: %w", err)
	}
	client := api.NewClient(&http.Client{Timeout: requestTimeout, CheckRedirect: stayOnHost})
	if token != "" {
		client = client.WithAuthToken(token)
	}
	client.BaseURL, client.UserAgent = base, "perfgate"
	return &Client{Backoff: time.Second, api: client, owner: e.Owner, repo: e.Repo, repoURL: e.RepoURL()}, nil
}

// stayOnHost keeps the token, which the transport adds to every request, from other hosts.
func stayOnHost(next *http.Request, past []*http.Request) error {
	if next.URL.Host != past[0].URL.Host || len(past) > maxTries {
		return http.ErrUseLastResponse
	}
	return nil
}

// StatusError is an answer other than success.
type StatusError struct {
	Status int
	// Limited is true when the cause is a rate limit.
	Limited bool
	cause   error
}

func (e *StatusError) Error() string { return e.cause.Error() }

func status(err error) int {
	if answer, ok := errors.AsType[*StatusError](err); ok && !answer.Limited {
		return answer.Status
	}
	return 0
}

// Refused reports whether the token lacks the permission for a call.
func Refused(err error) bool {
	return status(err) == http.StatusForbidden || status(err) == http.StatusNotFound
}

// uncertain reports whether a failed request may have taken effect, and may
// succeed if it is sent again.
func uncertain(err error) bool {
	_, answered := errors.AsType[*StatusError](err)
	return err != nil && (!answered || status(err) >= http.StatusInternalServerError)
}

// once makes a request that must not take effect twice. It is sent again only
// after a rate limit, under which GitHub has done nothing.
func once[T any](ctx context.Context, c *Client, request func() (T, *api.Response, error)) (T, error) {
	for try := 1; ; try++ {
		value, reply, err := request()
		if err == nil || reply == nil || reply.Response == nil || reply.StatusCode < http.StatusMultipleChoices {
			return value, err
		}
		wait, limited := rateLimit(reply, err)
		if !limited || try == maxTries || c.waited+wait > maxRateWait {
			return value, &StatusError{reply.StatusCode, limited, err}
		}
		c.waited += wait
		if err := sleep(ctx, wait); err != nil {
			return value, err
		}
	}
}

// rateLimit says whether a refusal is a rate limit, and how long GitHub asks to wait.
func rateLimit(reply *api.Response, err error) (time.Duration, bool) {
	if reply.StatusCode != http.StatusForbidden && reply.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.ParseUint(reply.Header.Get("Retry-After"), 10, 31); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if _, spent := errors.AsType[*api.RateLimitError](err); spent || reply.Header.Get("X-RateLimit-Remaining") == "0" {
		return max(time.Until(reply.Rate.Reset.Time), 0) + time.Second, true
	}
	_, secondary := errors.AsType[*api.AbuseRateLimitError](err)
	return time.Minute, secondary || reply.StatusCode == http.StatusTooManyRequests
}

// retry repeats attempt while its outcome is uncertain.
func retry[T any](ctx context.Context, c *Client, attempt func() (T, error)) (T, error) {
	for try := 1; ; try++ {
		value, err := attempt()
		if !uncertain(err) || try == maxTries {
			return value, err
		}
		if err := sleep(ctx, c.Backoff<<(try-1)); err != nil {
			return value, err
		}
	}
}

// call makes a request that is harmless to repeat.
func call[T any](ctx context.Context, c *Client, request func() (T, *api.Response, error)) (T, error) {
	return retry(ctx, c, func() (T, error) { return once(ctx, c, request) })
}

// remove makes a request to delete something, which may be gone already.
func remove(ctx context.Context, c *Client, request func() (*api.Response, error)) error {
	_, err := call(ctx, c, func() (struct{}, *api.Response, error) {
		reply, err := request()
		return struct{}{}, reply, err
	})
	if status(err) == http.StatusNotFound {
		return nil
	}
	return err
}

// list gathers every page of a listing.
func list[T any](ctx context.Context, c *Client, request func(api.ListOptions) ([]T, *api.Response, error)) ([]T, error) {
	var all []T
	for page := 1; page != 0; {
		items, err := call(ctx, c, func() ([]T, *api.Response, error) {
			items, reply, err := request(api.ListOptions{Page: page, PerPage: pageSize})
			if err == nil {
				page = reply.NextPage
			}
			return items, reply, err
		})
		if err != nil {
			return nil, err
		}
		all = append(all, items...)
	}
	return all, nil
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
