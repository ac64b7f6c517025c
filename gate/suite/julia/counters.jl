# What a feature reports or holds, beyond its time. Each verb has a worker to itself.

"Why each of the probes that do not block the feature fails."
function probe_warnings(feature::Feature)::Reply
    warnings = Any[]
    for probe in feature.probes
        reason = probe.blocking ? nothing : run_probe(feature, probe)
        reason === nothing || push!(warnings, "the probe $(probe.id) did not pass: $reason")
    end
    return Reply("warnings" => warnings)
end

function numbers(record::Union{AbstractDict,NamedTuple})::Reply
    return Reply(string(name) => Float64(value) for (name, value) in pairs(record) if value isa Real)
end

"Run a workload that returns its own counters: once to compile it, then `repetitions` times."
function network_counters(case::Case, repetitions::Int)::Reply
    state, runs = case.prepare(), Any[]
    for _ in 0:repetitions
        started = time_ns()
        counters = case.operation(state)
        elapsed = time_ns() - started
        counters isa Union{AbstractDict,NamedTuple} ||
            throw(Problem("wrong_answer", "a network workload must return a named tuple or dictionary of counters, not a $(typeof(counters))"))
        push!(runs, Reply("counters" => numbers(counters), "nanoseconds" => Float64(elapsed)))
    end
    return Reply("runs" => runs[2:end])
end

"The sum of some fields of a file in /proc, in bytes; `nothing` where there is no such file."
function process_bytes(file::String, fields::Regex)::Union{Float64,Nothing}
    isfile(file) || return nothing
    return 1024 * sum(found -> parse(Float64, found[1]), eachmatch(fields, read(file, String)); init=0.0)
end

"The memory that the process holds, and what the feature's own probe says that it holds outside Julia."
function holdings(feature::Feature, probe::Symbol)::Reply
    check = hook(feature, probe)
    external = check === nothing ? nothing : check()
    observed = external isa Union{AbstractDict,NamedTuple} && lowercase(string(entry(external, :status, ""))) ∉ ("unavailable", "unsupported", "missing")
    held = observed ? numbers(external) : Reply()
    held["rss"] = process_bytes("/proc/self/status", r"^VmRSS:\s*(\d+)"m)
    held["private"] = process_bytes("/proc/self/smaps_rollup", r"^Private_\w+:\s*(\d+)"m)
    held["peak_rss"] = something(process_bytes("/proc/self/status", r"^VmHWM:\s*(\d+)"m), Float64(Sys.maxrss()))
    held["clock"] = time_ns() / 1e9
    return held
end

function resource_envelope(feature::Feature, case::Case, samples::Int, probe::Symbol)::Reply
    # Compiling is not the workload's use of memory.
    sample(case, 1)
    holdings(feature, probe)
    before = holdings(feature, probe)
    for _ in 1:samples
        sample(case, 1)
    end
    return Reply("before" => before, "after" => holdings(feature, probe))
end

VERBS["probe-warnings"] = args -> probe_warnings(FEATURES[args[1]])
VERBS["network"] = args -> network_counters(workload(args[1]), parse(Int, args[2]))
VERBS["resources"] = args -> resource_envelope(FEATURES[args[1]], workload(args[1]), parse(Int, args[2]), Symbol(args[3]))
