# BenchmarkTools is the user's dependency, not this module's. The versions that are known are called
# through their internals, which costs far less. Any other is called through its public interface.

include("chairmarks.jl")
include("deferred.jl")
include("collecting.jl")

const VERSIONS = IdDict{Module,VersionNumber}()

version_of(tools::Module)::VersionNumber = get!(() -> something(pkgversion(tools), v"0"), VERSIONS, tools)

is_known(tools::Module)::Bool = v"1.2.1" <= version_of(tools) < v"1.9-"

struct Benchmark <: Workload
    samplefunc::Any
    "The interpolated values."
    values::Any
    params::Any
    "Receives the result from BenchmarkTools 1.8 on; earlier ones return it."
    result::Union{Base.RefValue{Tuple{Float64,Float64,Int,Int}},Nothing}
    collect_first::Bool
end

function sample(b::Benchmark, evals::Int)::Sample
    setfield!(b.params, :evals, evals)
    b.collect_first && GC.gc(false)
    result = b.result
    if result !== nothing
        b.samplefunc(b.values, b.params, result, nothing)
        return Sample(result[]..., 0)
    end
    taken = b.samplefunc(b.values, b.params)
    return Sample(getfield(taken, 1)::Float64, getfield(taken, 2)::Float64, getfield(taken, 3)::Int, getfield(taken, 4)::Int, 0)
end

struct PublicBenchmark <: Workload
    tools::Module
    leaf::Any
    collect_first::Bool
end

function sample(b::PublicBenchmark, evals::Int)::Sample
    b.collect_first && GC.gc(false)
    once = version_of(b.tools) >= v"1.5" ? (; warmup=false) : (;)
    taken = minimum(run(b.leaf; samples=1, evals, gctrial=false, gcsample=false, once...))
    return Sample(time(taken), b.tools.gctime(taken), b.tools.memory(taken), b.tools.allocs(taken), 0)
end

field(@nospecialize(object), name::Symbol, @nospecialize(default)) = isdefined(object, name) ? getfield(object, name) : default

is_from_benchmarktools(@nospecialize(object), type::Symbol)::Bool =
    nameof(typeof(object)) === type && nameof(parentmodule(typeof(object))) === :BenchmarkTools

"A benchmark that is declared and has not run."
struct Leaf <: Function
    leaf::Any
end

tools_of(@nospecialize(object))::Module = parentmodule(typeof(object))

parameters_of(@nospecialize(leaf)) = is_known(tools_of(leaf)) ? getfield(leaf, :params) : tools_of(leaf).params(leaf)

function (declared::Leaf)()::Workload
    leaf = declared.leaf
    tools, params = tools_of(leaf), parameters_of(leaf)
    # BenchmarkTools would subtract this from every time, and a script's estimate of it differs between workers.
    hasfield(typeof(params), :overhead) && setfield!(params, :overhead, 0.0)
    is_known(tools) || return PublicBenchmark(tools, leaf, params.gcsample)
    values, sampler = getfield(leaf, :quote_vals), getfield(leaf, :samplefunc)
    result = version_of(tools) >= v"1.8-" ? Ref((0.0, 0.0, 0, 0)) : nothing
    if sampler isa Deferred
        call = result === nothing ? Tuple{typeof(values),typeof(params)} : Tuple{typeof(values),typeof(params),typeof(result),Nothing}
        deferred, sampler = sampler, samplefunc(sampler)
        push!(DEFINED, (deferred, call))
    end
    return Benchmark(sampler, values, params, result, getfield(params, :gcsample))
end

"Declare a member of a group that is not itself one, and say what its author chose."
function declare_leaf(@nospecialize(leaf), id::String)::Reply
    if leaf isa ChairmarkLeaf
        WORKLOADS[id] = leaf
        chosen(name::Symbol)::Int = something(get(leaf.options, name, nothing), 0)
        return Reply("evals" => chosen(:evals), "samples" => chosen(:samples))
    end
    is_from_benchmarktools(leaf, :Benchmark) || return Reply("unknown" => String(nameof(typeof(leaf))))
    WORKLOADS[id] = Leaf(leaf)
    params, tools = parameters_of(leaf), tools_of(leaf)
    samples = getfield(params, :samples)::Int
    return Reply(
        "evals" => max(getfield(params, :evals)::Int, 0), "samples" => samples == USUAL_SAMPLES ? 0 : samples,
        "time_tolerance" => min(getfield(params, :time_tolerance)::Float64, floatmax()),
        "memory_tolerance" => min(getfield(params, :memory_tolerance)::Float64, floatmax()),
        "public" => is_known(tools) ? "" : string(version_of(tools)),
    )
end

"BenchmarkTools' default, which is no bound of the author's."
const USUAL_SAMPLES = 10_000

is_group(@nospecialize(object))::Bool = is_from_benchmarktools(object, :BenchmarkGroup)

members_of(@nospecialize(group))::Dict{Any,Any} =
    is_known(tools_of(group)) ? getfield(group, :data) : Dict{Any,Any}(key => member for (key, member) in group)

key_name(@nospecialize(key))::String = key isa String ? key : string(key)

"A key's identity, which unlike its name tells `1` from `\"1\"`."
key_id(@nospecialize(key))::String = key isa String ? string('"', replace(key, "\\" => "\\\\", "\"" => "\\\""), '"') : repr(key)

function declare_group(@nospecialize(group), id::String, name::String, inherited::Vector{Any}, found::Reply)::Nothing
    tags = copy(inherited)
    for tag in getfield(group, :tags)::Vector{Any}
        push!(tags, key_name(tag))
    end
    members = members_of(group)
    isempty(members) && push!(found["empty"]::Vector{Any}, name)
    for (key, member) in members
        member_id = string(id, "[", key_id(key), "]")
        member_name = id == "SUITE" ? key_name(key) : string(name, "/", key_name(key))
        if is_group(member)
            declare_group(member, member_id, member_name, tags, found)
            continue
        end
        haskey(WORKLOADS, member_id) && throw(Problem("threw", "two keys of the suite are both written $member_id"))
        leaf, (origin, sequence) = declare_leaf(member, member_id), get(ORIGINS, member, (LineNumberNode(0), 0))
        leaf["id"], leaf["name"], leaf["tags"] = member_id, member_name, tags
        leaf["file"], leaf["line"], leaf["sequence"] = String(something(origin.file, :none)), origin.line, sequence
        push!(found["benchmarks"]::Vector{Any}, leaf)
    end
    return nothing
end

function declare_benchmarks(script::String, version::String)::Reply
    suite = collect_suite(script, something(tryparse(VersionNumber, version), v"0"))
    found = Reply("benchmarks" => Any[], "empty" => Any[], "included" => INCLUDED)
    invokelatest(declare_group, suite, "SUITE", "SUITE", Any[], found)
    return found
end

VERBS["benchmarks"] = args -> declare_benchmarks(args[1], args[2])
