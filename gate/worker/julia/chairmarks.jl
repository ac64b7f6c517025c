# ChairmarksForAirspeedVelocity's `@benchmarkable` wraps `Chairmarks.@be` in a function that measures
# for as long as it likes. Here its pipeline is kept apart, so that it can be run one sample at a time.

"A Chairmarks benchmark that is declared and has not run."
mutable struct ChairmarkLeaf <: Function
    "Returns `Chairmarks.benchmark` and its positional arguments, evaluating those that are interpolated."
    const pipeline::Any
    const options::NamedTuple
end

Base.run(::ChairmarkLeaf; _...)::Nothing = nothing

struct Chairmark <: Workload
    benchmark::Any
    stages::Tuple
    gc::Bool
end

function (leaf::ChairmarkLeaf)()::Chairmark
    benchmark, stages... = as_user(leaf.pipeline)
    # Of four stages the first is `init`, which runs once for all samples.
    if length(stages) == 4 && stages[1] isa Function
        stages = (Returns(as_user(stages[1])), stages[2:end]...)
    end
    return Chairmark(benchmark, stages, get(leaf.options, :gc, true))
end

function sample(work::Chairmark, evals::Int)::Sample
    # With no samples asked for, Chairmarks runs the pipeline exactly once and returns that.
    taken = only(work.benchmark(work.stages...; evals, samples=0, work.gc).samples)
    time = 1e9 * taken.time
    return Sample(time, time * taken.gc_fraction, floor(taken.bytes), floor(taken.allocs), 0)
end

"The first expression in `code` of which `wanted` holds, or `nothing`."
function find_expression(wanted::F, @nospecialize(code))::Union{Expr,Nothing} where {F}
    code isa Expr || return nothing
    wanted(code) && return code
    for part in code.args
        found = find_expression(wanted, part)
        found === nothing || return found
    end
    return nothing
end

is_macro(code::Expr, name::String)::Bool = code.head === :macrocall && last_name(code.args[1]) === Symbol(name)

"Code that makes a `ChairmarkLeaf`, if this expansion of `@benchmarkable` is a wrapper around `@be`."
function chairmark_definition(scope::Module, @nospecialize(expansion))::Union{Expr,Nothing}
    be = find_expression(code -> is_macro(code, "@be"), expansion)
    be === nothing && return nothing
    pipeline = macroexpand(scope, be; recursive=false)
    call = find_expression(pipeline) do code
        code.head === :call && code.args[1] isa Function && nameof(code.args[1]) === :benchmark
    end
    call !== nothing && Meta.isexpr(call.args[2], :parameters) || return nothing
    options = popat!(call.args, 2)
    call.head = :tuple
    return Expr(:call, ChairmarkLeaf, :(() -> $pipeline), Expr(:tuple, options))
end
