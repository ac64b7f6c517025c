package policy

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/perfgate-jl/perfgate/gate/report"
)

// Merge joins the shards of one run and judges them as a whole.
func Merge(shards []*report.Report) (*report.Report, error) {
	if err := checkShards(shards); err != nil {
		return nil, err
	}
	shards = slices.SortedFunc(slices.Values(shards), func(a, b *report.Report) int { return cmp.Compare(a.Run.Shard.Index, b.Run.Shard.Index) })
	whole := *shards[0]
	whole.Run.Shard, whole.Run.Phases, whole.Run.Workers = nil, nil, 0
	whole.Verdict, whole.Reason, whole.Narrative = "", "", nil
	whole.Comparisons, whole.Run.Aids, whole.Change = nil, nil, mergeChanges(shards)
	whole.Workloads, whole.Notes, whole.Profiles, whole.Explanations, whole.Advice = nil, nil, nil, nil, nil
	owners := map[string]int{}
	for _, shard := range shards {
		index := shard.Run.Shard.Index
		for _, w := range shard.Workloads {
			// A suite that cannot be loaded stands in every shard, with no evidence.
			if other, taken := owners[w.ID]; taken && len(w.Rounds) > 0 {
				return nil, fmt.Errorf("shards %d and %d both hold %q; every shard must select the same workloads", other, index, w.Name)
			} else if !taken {
				owners[w.ID] = index
				whole.Workloads = append(whole.Workloads, w)
			}
		}
		whole.Comparisons = append(whole.Comparisons, shard.Comparisons...)
		whole.Profiles = append(whole.Profiles, shard.Profiles...)
		whole.Explanations = append(whole.Explanations, shard.Explanations...)
		whole.Advice = append(whole.Advice, shard.Advice...)
		for _, note := range shard.Notes {
			if !slices.Contains(whole.Notes, note) {
				whole.Notes = append(whole.Notes, note)
			}
		}
		whole.Run.Aids = slices.Compact(slices.Sorted(slices.Values(slices.Concat(whole.Run.Aids, shard.Run.Aids))))
		whole.Run.OutOfTime = whole.Run.OutOfTime || shard.Run.OutOfTime
		whole.Run.Workers += shard.Run.Workers
		whole.Run.Seconds = max(whole.Run.Seconds, shard.Run.Seconds)
	}
	if len(whole.Workloads) == 0 {
		whole.Reason = shards[0].Reason
	}
	Judge(&whole)
	return &whole, nil
}

func checkShards(shards []*report.Report) error {
	if len(shards) == 0 {
		return errors.New("there are no shards to merge")
	}
	first, seen := shards[0], map[int]bool{}
	sameTarget := func(a, b report.Target) bool { return a.Label == b.Label && a.Commit == b.Commit && a.Julia == b.Julia }
	for _, r := range shards {
		shard := r.Run.Shard
		switch {
		case shard == nil:
			return errors.New("one of the reports is a whole run, not a shard")
		case r.Verdict == report.VerdictError || r.Verdict == report.VerdictCancelled:
			return fmt.Errorf("shard %d/%d ended as %s: %s", shard.Index, shard.Count, r.Verdict, r.Reason)
		case seen[shard.Index]:
			return fmt.Errorf("shard %d/%d is given twice", shard.Index, shard.Count)
		case shard.Count != first.Run.Shard.Count || !slices.EqualFunc(r.Targets, first.Targets, sameTarget) ||
			!reflect.DeepEqual(r.Pairings, first.Pairings) || !reflect.DeepEqual(r.Policy, first.Policy):
			return fmt.Errorf("shards %d/%d and %d/%d are not of one run: their counts, targets or limits differ",
				first.Run.Shard.Index, first.Run.Shard.Count, shard.Index, shard.Count)
		case shard.Selection != first.Run.Shard.Selection:
			return fmt.Errorf("shards %d/%d and %d/%d select different workloads; give each the same --only and tags",
				first.Run.Shard.Index, first.Run.Shard.Count, shard.Index, shard.Count)
		}
		seen[shard.Index] = true
	}
	for index := 1; index <= first.Run.Shard.Count; index++ {
		if !seen[index] {
			return fmt.Errorf("shard %d/%d is missing", index, first.Run.Shard.Count)
		}
	}
	return nil
}
