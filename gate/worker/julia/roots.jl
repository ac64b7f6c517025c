# Where each workload enters the graph, and what Julia compiled while it ran.

"What a workload's timed part mentions, and what the rest of it does."
struct Roots
    timed::Mentions
    others::Mentions
end

"Add the names in code that is still to be evaluated in `scope`. Those of called functions go to `callees`."
function source_mentions!(found::Mentions, callees::Mentions, @nospecialize(code), scope::Module)::Nothing
    if code isa Symbol
        code in ACCESSORS && push!(found, ANYTHING)
        mention!(found, code, scope)
    elseif code isa Expr
        if Meta.isexpr(code, :., 2) && code.args[2] isa QuoteNode && code.args[1] isa Symbol
            owner, name = constant(scope, code.args[1]::Symbol), (code.args[2]::QuoteNode).value
            owner isa Module && name isa Symbol && return source_mentions!(found, callees, name, owner)
        end
        for (i, part) in enumerate(code.args)
            source_mentions!(code.head === :call && i == 1 ? callees : found, callees, part, scope)
        end
    else
        value_mentions!(found, code)
    end
    return nothing
end

function add_roots!(roots::Roots, leaf::Leaf)::Nothing
    is_known(tools_of(leaf.leaf)) || return (value_mentions!(roots.timed, leaf.leaf); nothing)
    value_mentions!(roots.timed, getfield(leaf.leaf, :quote_vals))
    sampler = getfield(leaf.leaf, :samplefunc)
    sampler isa Deferred || return (value_mentions!(roots.timed, sampler); nothing)
    # The timed code is first. A function that the set-up names and does not call is there to be timed.
    for i in CODE
        callees = i == first(CODE) ? roots.timed : roots.others
        source_mentions!(roots.timed, callees, sampler.arguments[i], sampler.arguments[SCOPE]::Module)
    end
    return nothing
end

add_roots!(roots::Roots, work::Benchmark)::Nothing = (value_mentions!(roots.others, work.samplefunc); nothing)

function add_roots!(roots::Roots, scenario::Scenario)::Nothing
    foreach(part -> push!(roots.others, String(part)), split(scenario.factory, '.'))
    return nothing
end

function add_roots!(roots::Roots, feature::Feature)::Nothing
    for name in (:perf_setup, :perf_workload, :perf_synchronize, :perf_cleanup, feature.oracle)
        mention!(roots.others, name, feature.scope)
    end
    foreach(probe -> mention!(roots.others, probe.check, feature.scope), feature.probes)
    return nothing
end

function add_roots!(roots::Roots, case::Case)::Nothing
    value_mentions!(roots.others, case)
    value_mentions!(roots.timed, Any[case.operation, case.synchronize])
    # The state may hold the function that is timed.
    for signature in keys(RESULT_TYPES)
        (signature::DataType).parameters[1] === Core.Typeof(case.operation) && value_mentions!(roots.timed, signature)
    end
    return nothing
end

function add_roots!(roots::Roots, @nospecialize(work))::Nothing
    value_mentions!(roots.timed, work)
    # Nothing is known of what another kind of function does to make its workload.
    work isa Function && !(work isa ChairmarkLeaf) && push!(roots.others, ANYTHING)
    return nothing
end

"For each workload in turn, its ID and the lengths of `INFERRED` and `DEFINED` once it had run."
const MILESTONES = Tuple{String,Int,Int}[]

"The user's methods that Julia inferred for each workload."
const INFERRED_FOR = Dict{String,Base.IdSet{Method}}()

"Reply with a workload's roots. If it `ran`, what was compiled since the last request is its own."
function roots_of(id::String, ran::Bool)::Reply
    if ran
        inferred = get!(Base.IdSet{Method}, INFERRED_FOR, id)
        for i in (MILESTONES[end][2] + 1):length(INFERRED)
            instance = INFERRED[i].def
            method = instance isa Core.MethodInstance ? instance.def : nothing
            method isa Method && is_users(method.module) && push!(inferred, method)
        end
    end
    push!(MILESTONES, (ran ? id : "", length(INFERRED), length(DEFINED)))
    roots = Roots(Mentions(), Mentions())
    haskey(WORKLOADS, id) ? add_roots!(roots, WORKLOADS[id]) : push!(roots.others, ANYTHING)
    return Reply("timed" => listed(roots.timed), "others" => listed(roots.others))
end

"The numbers of the methods that were inferred for each workload, or -1 for one that the graph lacks."
function inferred_methods()::Reply
    return Reply(id => Any[get(METHOD_NUMBERS, method, -1) for method in methods] for (id, methods) in INFERRED_FOR)
end

"Keep what was compiled for some workloads out of the image. This ends the tracing of workloads."
function leave_out(ids::Vector{String})::Reply
    unwanted = Set{String}(ids)
    for i in length(MILESTONES):-1:2
        (_, inferred, defined), (id, inferred_after, defined_after) = MILESTONES[i - 1], MILESTONES[i]
        id in unwanted || continue
        deleteat!(INFERRED, (inferred + 1):inferred_after)
        deleteat!(DEFINED, (defined + 1):defined_after)
    end
    empty!(MILESTONES)
    return Reply()
end

VERBS["roots"] = args -> roots_of(args[1], args[2] == "true")
VERBS["inferred"] = _ -> Reply("inferred" => inferred_methods())
VERBS["leave-out"] = leave_out

for kind in (Leaf, Benchmark, Scenario, Feature, Case, Any)
    precompile(add_roots!, (Roots, kind))
end
for kind in (Method, Core.TypeName, Tuple{Symbol,Module})
    precompile(describe_node, (kind,))
end
