// Package diagnose looks inside workloads: it profiles them, explains
// regressions and runs analyzers. Nothing in it has a part in a verdict.
package diagnose

import (
	"context"
	"embed"
	"encoding/json"

	"github.com/perfgate-jl/perfgate/gate/suite"
	"github.com/perfgate-jl/perfgate/gate/worker"
)

//go:embed julia/*.jl
var sources embed.FS

// extend adds the verbs of one of this package's Julia files to a session, unless it has them.
func extend(ctx context.Context, session *suite.Session, name string) error {
	source, err := sources.ReadFile("julia/" + name)
	if err != nil {
		return err
	}
	return session.Declare(ctx, &suite.Task{Declare: []worker.Request{{"extend", name, string(source)}}})
}

// decodeTuple decodes a JSON array into one field an element.
func decodeTuple(data []byte, fields ...any) error { return json.Unmarshal(data, &fields) }
