package provider

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
)

// Endpoint is an HTTP address and the way to authenticate to it.
type Endpoint struct {
	URL string
	// KeyVariable names the environment variable that holds a bearer token.
	KeyVariable string
}

// Destination implements [Provider].
func (e Endpoint) Destination() string {
	if e.KeyVariable != "" {
		return fmt.Sprintf("%s (with $%s as a bearer token)", e.URL, e.KeyVariable)
	}
	return e.URL
}

// Key is the token, and empty when there is none.
func (e Endpoint) Key() string { return strings.TrimSpace(os.Getenv(e.KeyVariable)) }

// guard holds every HTTP exchange to the same rules, those that the MCP
// library makes included.
type guard struct {
	endpoint Endpoint
	limit    *limit
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if key := g.endpoint.Key(); key != "" {
		request = request.Clone(request.Context())
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := http.DefaultTransport.RoundTrip(request)
	if failure, ok := errors.AsType[*net.OpError](err); ok && failure.Op == "dial" {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		_ = response.Body.Close()
		return nil, fmt.Errorf("the server redirects (HTTP %d), and redirects are not followed: name the final address in endpoint", response.StatusCode)
	}
	response.Body = &limitedReader{ReadCloser: response.Body, limit: g.limit}
	return response, nil
}

// exchange makes one request and decodes its JSON reply.
func (e Endpoint) exchange(ctx context.Context, method, address string, body []byte, reply any) error {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := guard{e, &limit{}}.RoundTrip(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered HTTP %d: %s", address, response.StatusCode, data)
	}
	if err := json.Unmarshal(data, reply); err != nil {
		return fmt.Errorf("%s did not answer with the JSON of its protocol: %w", address, err)
	}
	return nil
}

// list fetches a listing that lives beside the endpoint: the address is the
// endpoint's with the end own replaced by other.
func (e Endpoint) list(ctx context.Context, own, other string, reply any) error {
	base, ok := strings.CutSuffix(strings.TrimSuffix(e.URL, "/"), own)
	if !ok {
		return fmt.Errorf("cannot tell where models are listed, because endpoint does not end in %s", own)
	}
	return e.exchange(ctx, http.MethodGet, base+other, nil, reply)
}
