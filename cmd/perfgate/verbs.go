package main

// verb is one word of the command.
type verb struct {
	name, summary string
	// flags makes the value whose fields are the verb's flags, and whose Run method does its work.
	flags func() any
	// tags are kong's.
	tags []string
}

func fresh[V any]() any { return new(V) }

var hidden = []string{`hidden:""`}

// verbs are in the order of --help: the most used first, and the others by name.
var verbs = []verb{
	{"run", "Tell whether a change made the package slower.", fresh[runVerb], nil},
	{"plan", "List what a run would do, without measuring.", fresh[planVerb], nil},
	{"init", "Write the workflows and settings that a package lacks.", fresh[initVerb], nil},
	{"report", "Show a saved run, or judge it again, with no Julia.", fresh[reportVerb], nil},

	{"action", "Run one step of the GitHub Action.", fresh[actionVerb], hidden},
	{"advise", "Say what to try next, from saved runs and diagnoses.", fresh[adviseVerb], nil},
	{"advisor", "Let a model explain advice or propose a patch. It never judges.", fresh[advisorVerb], nil},
	{"bisect", "Find the commit that slowed a workload.", fresh[bisectVerb], nil},
	{"calibrate", "Find the smallest change that this machine can resolve.", fresh[calibrateVerb], nil},
	{"complete", "Print the words that can end a command line.", fresh[completeVerb], hidden},
	{"completion", "Print the completion script for a shell.", fresh[completionVerb], nil},
	{"diagnose", "Run analyzers on the workloads of one revision.", fresh[diagnoseVerb], nil},
	{"discover", "List the workloads, and write more from the calls in the tests.",
		fresh[discoverVerb], nil},
	{"history", "Find every commit in a range that changed a workload.", fresh[historyVerb], nil},
	{"investigate", "Run a bounded series of experiments, and advise on them.", fresh[investigateVerb], nil},
	{"merge", "Join the shards of a run into one report.", fresh[mergeVerb], nil},
	{"publish", "Comment on a fork's pull request, from a workflow_run job.", fresh[publishVerb], nil},
	{"shell", "Open Julia in one side's environment, with a workload ready.", fresh[shellVerb], nil},
	{"tools", "List the collectors and analyzers, and which are available here.", fresh[toolsVerb], nil},
}
