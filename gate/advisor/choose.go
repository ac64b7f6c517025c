package advisor

import (
	"context"
	"errors"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// Experiment is one entry of the menu that an advisor chooses from.
type Experiment struct {
	ID      string `json:"id"`
	Purpose string `json:"purpose"`
}

// Stop is the choice to run no further experiment.
const Stop = "stop"

const (
	// maxExperiments bounds the part of a menu that is offered.
	maxExperiments = 128

	choiceRules = groundRules + "Choose the one allowed experiment that would tell most about the cause of slowness. " +
		`Choose "stop" only if the evidence already shows the cause. ` +
		`Reply with JSON only: {"experiment_id":"the id of an allowed experiment, or stop"}`
)

// offer is the menu as an advisor sees it, and a map from its ids to the real ones.
func offer(menu []Experiment) ([]Experiment, map[string]string) {
	offered, known := []Experiment{}, map[string]string{Stop: Stop}
	for _, e := range menu[:min(len(menu), maxExperiments)] {
		id := publicID(e.ID)
		offered, known[id] = append(offered, Experiment{id, publicText(e.Purpose, report.Recommendation{})}), e.ID
	}
	return offered, known
}

// ChoiceRequest is what [Config.Choose] would send; nil when it would send nothing.
func (c *Config) ChoiceRequest(advice []report.Recommendation, menu []Experiment) *Request {
	if len(menu) == 0 || !c.isStructured() {
		return nil
	}
	offered, known := offer(menu)
	return c.request(provider.TaskChoose, choiceRules, encode(question{project(advice, c.maxEvidenceChars).rows, offered}),
		objectSchema(map[string]any{"experiment_id": idSchema(known)}))
}

// Choose asks which experiment to run next, and returns an id from the menu or
// [Stop]. After an error, which is safe to publish, the caller keeps to its
// own order. The deadline of ctx bounds the request, as the time-out does.
func (c *Config) Choose(ctx context.Context, advice []report.Recommendation, menu []Experiment) (string, error) {
	if len(menu) == 0 {
		return Stop, nil
	}
	request := c.ChoiceRequest(advice, menu)
	if request == nil {
		return "", errors.New(`a text reply cannot choose an experiment: set mcp_response to "structured"`)
	}
	reply, err := request.send(ctx)
	if err != nil {
		return "", err
	}
	_, known := offer(menu)
	a, err := c.accept(reply, project(advice, c.maxEvidenceChars).known, known)
	switch {
	case err != nil:
		return "", c.failed(err)
	case a.ExperimentID == "":
		return "", errors.New("the reply has no experiment_id")
	}
	return a.ExperimentID, nil
}
