# BenchmarkTools is the user's dependency, not this module's, so its objects
# are reached by field name.

include("deferred.jl")

struct Benchmark <: Workload
    samplefunc::Any
    "The interpolated values, or `nothing` before BenchmarkTools 1.2.1."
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
    taken = b.values === nothing ? b.samplefunc(b.params) : b.samplefunc(b.values, b.params)
    return Sample(getfield(taken, 1)::Float64, getfield(taken, 2)::Float64, getfield(taken, 3)::Int, getfield(taken, 4)::Int, 0)
end

field(@nospecialize(object), name::Symbol, @nospecialize(default)) = isdefined(object, name) ? getfield(object, name) : default

is_from_benchmarktools(@nospecialize(object), type::Symbol)::Bool =
    nameof(typeof(object)) === type && nameof(parentmodule(typeof(object))) === :BenchmarkTools

"A benchmark that is declared and has not run."
struct Leaf <: Function
    leaf::Any
end

function (declared::Leaf)()::Benchmark
    leaf = declared.leaf
    params, values, sampler = getfield(leaf, :params), field(leaf, :quote_vals, nothing), getfield(leaf, :samplefunc)
    result = isdefined(parentmodule(typeof(leaf)), :SampleResult) ? Ref((0.0, 0.0, 0, 0)) : nothing
    if sampler isa Deferred
        call = result === nothing ? Tuple{typeof(values),typeof(params)} : Tuple{typeof(values),typeof(params),typeof(result),Nothing}
        deferred, sampler = sampler, samplefunc(sampler)
        push!(DEFINED, (deferred, call))
    end
    return Benchmark(sampler, values, params, result, getfield(params, :gcsample))
end

function declare_benchmark(@nospecialize(leaf), id::String, name::String, tags::Vector{Any})::Reply
    WORKLOADS[id] = Leaf(leaf)
    params, sampler = getfield(leaf, :params), getfield(leaf, :samplefunc)
    origin = sampler isa Deferred ? sampler.origin : LineNumberNode(0, Symbol(""))
    evals = getfield(params, :evals)::Int
    # Before 1.4 nothing says whether the author chose `evals`, so it stays as it is.
    fixed = field(params, :evals_set, true)::Bool || evals != 1
    return Reply(
        "id" => id, "name" => name, "tags" => tags, "file" => String(something(origin.file, :none)), "line" => origin.line,
        "evals" => fixed ? evals : 0,
        "time_tolerance" => getfield(params, :time_tolerance)::Float64,
        "memory_tolerance" => getfield(params, :memory_tolerance)::Float64,
    )
end

key_name(@nospecialize(key))::String = key isa String ? key : string(key)

"A key's identity, which unlike its name tells `1` from `\"1\"`."
key_id(@nospecialize(key))::String = key isa String ? string('"', replace(key, "\\" => "\\\\", "\"" => "\\\""), '"') : repr(key)

function declare_group(@nospecialize(group), id::String, name::String, inherited::Vector{Any}, found::Reply)::Nothing
    tags = copy(inherited)
    for tag in getfield(group, :tags)::Vector{Any}
        push!(tags, key_name(tag))
    end
    members = getfield(group, :data)::Dict{Any,Any}
    isempty(members) && push!(found["empty"]::Vector{Any}, name)
    for (key, member) in members
        member_id = string(id, "[", key_id(key), "]")
        member_name = id == "SUITE" ? key_name(key) : string(name, "/", key_name(key))
        if is_from_benchmarktools(member, :BenchmarkGroup)
            declare_group(member, member_id, member_name, tags, found)
        elseif is_from_benchmarktools(member, :Benchmark)
            haskey(WORKLOADS, member_id) && error("two keys of SUITE are both written $member_id")
            push!(found["benchmarks"]::Vector{Any}, declare_benchmark(member, member_id, member_name, tags))
        else
            error("$member_id is a $(typeof(member)), not a benchmark; write @benchmarkable, not @benchmark")
        end
    end
    return nothing
end

function declare_benchmarks(script::String)::Reply
    include_script(Main, script)
    suite = defines(Main, :SUITE) ? latest(Main, :SUITE) : nothing
    is_from_benchmarktools(suite, :BenchmarkGroup) ||
        throw(Problem("threw", "the script must define SUITE as a BenchmarkGroup", script, 1))
    found = Reply("benchmarks" => Any[], "empty" => Any[])
    invokelatest(declare_group, suite, "SUITE", "SUITE", Any[], found)
    return found
end

VERBS["benchmarks"] = args -> declare_benchmarks(args[1])
