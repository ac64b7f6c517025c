"""
A stand-in for the package of this name, for perfgate's tests on machines with no registry. It has the
names, fields and calling convention of version 1.8 that perfgate and its tests use, and no more.
`../../behaviour.jl` prints the same with either package.
"""
module BenchmarkTools

export BenchmarkGroup, @benchmarkable, @btime, addgroup!, params, loadparams!, tune!, median, gctime, memory, allocs

Base.@kwdef mutable struct Parameters
    seconds::Float64 = DEFAULT_PARAMETERS.seconds
    samples::Int = DEFAULT_PARAMETERS.samples
    evals::Int = DEFAULT_PARAMETERS.evals
    evals_set::Bool = false
    overhead::Float64 = 0.0
    gctrial::Bool = DEFAULT_PARAMETERS.gctrial
    gcsample::Bool = DEFAULT_PARAMETERS.gcsample
    time_tolerance::Float64 = DEFAULT_PARAMETERS.time_tolerance
    memory_tolerance::Float64 = DEFAULT_PARAMETERS.memory_tolerance
end

const DEFAULT_PARAMETERS = Parameters(5.0, 10_000, 1, false, 0.0, true, false, 0.05, 0.01)

"Nanoseconds, those of them spent collecting, bytes and allocations, for one evaluation."
const SampleResult = Tuple{Float64,Float64,Int,Int}

mutable struct Benchmark
    samplefunc::Any
    quote_vals::Any
    params::Parameters
end

params(benchmark::Benchmark)::Parameters = benchmark.params

function loadparams!(benchmark::Benchmark, from::Parameters, names::Symbol...)::Benchmark
    for name in (isempty(names) ? fieldnames(Parameters) : names)
        setfield!(benchmark.params, name, getfield(from, name))
    end
    return benchmark
end

struct BenchmarkGroup
    tags::Vector{Any}
    data::Dict{Any,Any}
end

BenchmarkGroup(tags::Vector=[]) = BenchmarkGroup(tags, Dict())

stored(key::Any) = key isa Union{String,Int,Float64,Tuple} ? key : string(key)

Base.getindex(group::BenchmarkGroup, key::Any) = get!(BenchmarkGroup, group.data, stored(key))
Base.setindex!(group::BenchmarkGroup, member::Any, key::Any) = group.data[stored(key)] = member
Base.iterate(group::BenchmarkGroup, state::Int...) = iterate(group.data, state...)
Base.length(group::BenchmarkGroup)::Int = length(group.data)
addgroup!(group::BenchmarkGroup, key::Any, tags::Vector=[])::BenchmarkGroup = group[key] = BenchmarkGroup(tags)

each(f::Function, group::BenchmarkGroup)::BenchmarkGroup =
    BenchmarkGroup(group.tags, Dict(key => f(member) for (key, member) in group))

"Replace each `\$value` in `code` by a new name, which is added to `lifted` with the value."
function lift!(lifted::Vector{Pair{Symbol,Any}}, code::Any)
    code isa Expr || return code
    code.head === :$ || return Expr(code.head, Any[lift!(lifted, part) for part in code.args]...)
    push!(lifted, gensym() => code.args[1])
    return lifted[end].first
end

assigned(code::Any)::Vector{Symbol} =
    Meta.isexpr(code, :block) ? mapreduce(assigned, vcat, code.args; init=Symbol[]) :
    !Meta.isexpr(code, :(=)) ? Symbol[] :
    Meta.isexpr(code.args[1], :tuple) ? Symbol[code.args[1].args...] :
    code.args[1] isa Symbol ? Symbol[code.args[1]] : Symbol[]

macro benchmarkable(timed::Any, options::Expr...)
    given, lifted = Dict{Symbol,Any}(option.args[1] => option.args[2] for option in options), Pair{Symbol,Any}[]
    code = [lift!(lifted, part) for part in (timed, pop!(given, :setup, nothing), pop!(given, :teardown, nothing))]
    haskey(given, :evals) && (given[:evals_set] = true)
    return :(generate_benchmark_definition(
        $__module__, Symbol[], $(assigned(code[2])), $(Symbol[name for (name, _) in lifted]),
        $(esc(Expr(:tuple, last.(lifted)...))), $(QuoteNode.(code)...),
        Parameters(; $((Expr(:kw, name, esc(value)) for (name, value) in given)...)),
    ))
end

macro btime(arguments::Any...)
    benchmark = Expr(:macrocall, GlobalRef(@__MODULE__, Symbol("@benchmarkable")), __source__, arguments...)
    return :(println(time(run($(esc(benchmark)))), " ns"))
end

function generate_benchmark_definition(
    scope::Module, ::Vector, prepared::Vector, names::Vector, values::Tuple, timed::Any, setup::Any, teardown::Any,
    parameters::Parameters,
)::Benchmark
    @nospecialize
    call = Expr(:call, gensym("core"), names..., prepared...)
    @gensym sampler given out evals before started elapsed used
    Core.eval(scope, :(@noinline $call = begin $timed end))
    samplefunc = Core.eval(scope, :(function $sampler(($(names...),), $given, $out, _)
        $setup
        $evals, $before, $started = $given.evals, Base.gc_num(), time_ns()
        for _ in 1:max($evals, 1)
            Base.donotdelete($call)
        end
        $elapsed, $used = time_ns() - $started, Base.GC_Diff(Base.gc_num(), $before)
        $teardown
        $out[] = (
            $elapsed / $evals, $used.total_time / $evals, $used.allocd ÷ $evals, Base.gc_alloc_count($used) ÷ $evals,
        )
        return nothing
    end))
    return Benchmark(samplefunc, values, parameters)
end

struct Trial
    samples::Vector{SampleResult}
end

function Base.run(
    benchmark::Benchmark; samples::Int=benchmark.params.samples, evals::Int=benchmark.params.evals,
    warmup::Bool=true, _...,
)::Trial
    out, trial, ends = Ref{SampleResult}(), Trial([]), time() + benchmark.params.seconds
    take(n::Int) =
        (invokelatest(benchmark.samplefunc, benchmark.quote_vals, Parameters(; evals=n), out, nothing); out[])
    warmup && take(1)
    while isempty(trial.samples) || length(trial.samples) < samples && time() < ends
        push!(trial.samples, take(evals))
    end
    return trial
end

Base.run(group::BenchmarkGroup; options...)::BenchmarkGroup = each(member -> run(member; options...), group)

function tune!(benchmark::Benchmark; _...)::Benchmark
    benchmark.params.evals_set && return benchmark
    benchmark.params.evals = clamp(round(Int, 1e4 / time(run(benchmark; samples=100, evals=1))), 1, 1000)
    return benchmark
end

tune!(group::BenchmarkGroup; _...)::BenchmarkGroup = (each(tune!, group); group)

Base.minimum(trial::Trial)::Trial = Trial([minimum(trial.samples)])
median(trial::Trial)::Trial = Trial([sort(trial.samples)[(end + 1) ÷ 2]])
median(group::BenchmarkGroup)::BenchmarkGroup = each(median, group)
Base.time(trial::Trial)::Float64 = minimum(trial.samples)[1]
gctime(trial::Trial)::Float64 = minimum(trial.samples)[2]
memory(trial::Trial)::Int = minimum(trial.samples)[3]
allocs(trial::Trial)::Int = minimum(trial.samples)[4]

save(file::String, results::Any)::Int = write(file, repr(results))

end
