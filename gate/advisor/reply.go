package advisor

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/perfgate-jl/perfgate/gate/advisor/provider"
	"github.com/perfgate-jl/perfgate/gate/report"
)

// answer is a structured reply. Whatever else a reply holds, such as a
// verdict, has nowhere to go.
type answer struct {
	Cards        []report.Card `json:"cards"`
	ExperimentID string        `json:"experiment_id"`
}

// fence matches the Markdown in which chat models like to wrap JSON.
var fence = regexp.MustCompile("(?s)^```(?:json)?\\s(.*)```$")

// accept takes a reply only if all that it names was offered. The maps
// lead from the ids that were sent to the real ones, which the answer holds.
func (c *Config) accept(reply provider.Reply, evidence, experiments map[string]string) (answer, error) {
	var a answer
	if err := json.Unmarshal([]byte(fence.ReplaceAllString(strings.TrimSpace(reply.Text), "$1")), &a); err != nil {
		if reply.CutOff {
			return answer{}, c.cutOff()
		}
		return answer{}, errors.New("the reply is not the JSON that was asked for")
	}
	seen := map[string]bool{}
	for i, card := range a.Cards {
		id, known := evidence[card.EvidenceID]
		switch {
		case !known:
			return answer{}, fmt.Errorf("the reply names the unknown evidence id %q", card.EvidenceID)
		case seen[id]:
			return answer{}, fmt.Errorf("the reply repeats the evidence id %q", card.EvidenceID)
		}
		explanation, err := c.prose(card.Explanation, maxExplanationChars)
		if err != nil {
			return answer{}, err
		}
		a.Cards[i], seen[id] = report.Card{EvidenceID: id, Explanation: explanation}, true
	}
	if a.ExperimentID != "" && a.ExperimentID != Stop {
		id, offered := experiments[a.ExperimentID]
		if !offered {
			return answer{}, fmt.Errorf("the reply names the unknown experiment %q", a.ExperimentID)
		}
		a.ExperimentID = id
	}
	return a, nil
}

// objectSchema is the JSON Schema of an object with exactly these properties.
func objectSchema(properties map[string]any) map[string]any {
	return map[string]any{
		"type": "object", "properties": properties,
		"required": slices.Sorted(maps.Keys(properties)), "additionalProperties": false,
	}
}

// idSchema is the JSON Schema of one of the map's keys.
func idSchema(ids map[string]string) map[string]any {
	return map[string]any{"type": "string", "enum": slices.Sorted(maps.Keys(ids))}
}
