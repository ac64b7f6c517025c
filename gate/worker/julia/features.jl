# A feature is a file of functions with PerfChecker's names, which becomes a `Case`.

struct Probe
    id::String
    check::Symbol
    blocking::Bool
end

"A feature's loaded file, and how its declaration says to run it. Calling it makes the `Case`."
struct Feature <: Function
    scope::Module
    file::String
    fresh::Bool
    "The oracle's name, which is empty when none is declared."
    oracle::Symbol
    oracle_required::Bool
    probes::Vector{Probe}
end

const FEATURES = Dict{String,Feature}()

hook(feature::Feature, name::Symbol) = defines(feature.scope, name) ? latest(feature.scope, name) : nothing

"An entry of a named tuple, or of a dictionary whose keys are strings or symbols."
function entry(@nospecialize(record), name::Symbol, @nospecialize(default))
    return record isa AbstractDict && haskey(record, String(name)) ? record[String(name)] : get(record, name, default)
end

"What an oracle's or a probe's answer holds against the feature, if anything."
function objection(@nospecialize(answer), name::Symbol, file::String)::Union{Problem,Nothing}
    (answer === true || answer === nothing || answer isa AbstractString) && return nothing
    answer isa Union{AbstractDict,NamedTuple} ||
        return Problem("wrong_answer", "$name returned $(repr(answer; context=:limit => true))", file, 1)
    status = lowercase(string(entry(answer, :status, "passed"))::String)
    status in ("pass", "passed", "valid", "available", "supported", "ok") && return nothing
    cause = status in ("unavailable", "unsupported", "missing") ? "unavailable" : "wrong_answer"
    return Problem(cause, rstrip("$name says $status: $(entry(answer, :message, ""))", (':', ' ')), file, 1)
end

mutable struct Oracle
    const check::Any
    const feature::Feature
    "How many of the state and the result it takes, or -1 before its first call."
    arity::Int
end

function (oracle::Oracle)(@nospecialize(state), @nospecialize(result))::Nothing
    check = oracle.check
    check === nothing && return nothing
    oracle.arity < 0 && (oracle.arity = applicable(check, state, result) ? 2 : applicable(check, state) ? 1 : 0)
    answer = oracle.arity == 2 ? as_user(check, state, result) : oracle.arity == 1 ? as_user(check, state) : as_user(check)
    problem = objection(answer, oracle.feature.oracle, oracle.feature.file)
    return problem === nothing ? nothing : throw(problem)
end

"Gives every evaluation the same state."
struct Reused
    state::Any
end

(reused::Reused)() = reused.state

function setup_of(feature::Feature)
    setup = hook(feature, :perf_setup)
    return setup === nothing ? Reused(nothing) : setup
end

cleanup_of(feature::Feature) = feature.fresh ? hook(feature, :perf_cleanup) : nothing

"Why a probe does not pass, or `nothing`."
function run_probe(feature::Feature, probe::Probe)::Union{String,Nothing}
    check = hook(feature, probe.check)
    check === nothing && return "$(probe.check) is not defined"
    state, cleanup = as_user(setup_of(feature)), cleanup_of(feature)
    try
        problem = objection(applicable(check, state) ? check(state) : check(), probe.check, feature.file)
        return problem === nothing ? nothing : problem.message
    catch err
        err isa InterruptException && rethrow()
        return error_text(err)
    finally
        cleanup === nothing || as_user(cleanup, state)
    end
end

"Ask the oracle once, on a state of its own, since a reused one may drift from what it expects."
function check_once(feature::Feature, oracle::Oracle, @nospecialize(operation))::Nothing
    oracle.check === nothing && return nothing
    state = as_user(setup_of(feature))
    oracle.arity = applicable(oracle.check, state) ? 1 : applicable(oracle.check) ? 0 : 2
    result = oracle.arity == 2 ? as_user(operation, state) : nothing
    synchronize = hook(feature, :perf_synchronize)
    oracle.arity == 2 && synchronize !== nothing && as_user(synchronize, state, result)
    return oracle(state, result)
end

function (feature::Feature)()::Case
    for probe in feature.probes
        reason = probe.blocking ? run_probe(feature, probe) : nothing
        reason === nothing || throw(Problem("unavailable", "the probe $(probe.id) blocks it: $reason", feature.file, 1))
    end
    operation, oracle = hook(feature, :perf_workload), Oracle(hook(feature, feature.oracle), feature, -1)
    operation === nothing && throw(Problem("threw", "$(basename(feature.file)) does not define perf_workload", feature.file, 1))
    oracle.check === nothing && feature.oracle_required &&
        throw(Problem("threw", "$(basename(feature.file)) does not define the oracle $(feature.oracle)", feature.file, 1))
    feature.fresh && return Case(setup_of(feature), operation, oracle, hook(feature, :perf_synchronize), cleanup_of(feature))
    check_once(feature, oracle, operation)
    return Case(Reused(as_user(setup_of(feature))), operation, Oracle(nothing, feature, 0), nothing, nothing)
end

"The fields after the first five are the probes, three to each."
function declare_feature(fields::Vector{String})::Reply
    id, file, state, oracle, required = fields
    probes = Probe[Probe(fields[i], Symbol(fields[i+1]), fields[i+2] == "true") for i in 6:3:length(fields)]
    WORKLOADS[id] = FEATURES[id] = Feature(source_module(file), file, state == "fresh", Symbol(oracle), required == "true", probes)
    return Reply()
end

VERBS["feature"] = declare_feature

precompile(Tuple{Feature})
precompile(Tuple{Oracle,Any,Any})
precompile(Tuple{Reused})
