"What analyzers share, and those that only read the runtime's counters."
module Analysis

# Each verb runs only a few times, so compiling is all that it costs.
Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..Problem, ..SUBJECT, ..INFERRED, ..Workload, ..Case, ..Benchmark
import ..workload, ..clean_up, ..load_subject

"A reply from names and values in turn."
function reply(@nospecialize(entries...))::Reply
    fields = Reply()
    for i in 1:2:length(entries)
        fields[entries[i]] = entries[i + 1]
    end
    return fields
end

finding(rule::String, message::String, @nospecialize(file), @nospecialize(line))::Reply =
    reply("rule", rule, "message", first(message, 600), "file", string(file), "line", Int(line))

is_own(@nospecialize(file))::Bool = startswith(string(file), SUBJECT.root)

is_own_module(scope::Module)::Bool = Base.moduleroot(scope) === Main || Base.moduleroot(scope) === load_subject()

lifecycle(id::String)::Reply = VERBS["turn"](String[id, "1", "1", "0", "1"])

"One lifecycle, with the time that went to compiling in it."
function compiling_lifecycle(id::String)::Reply
    Base.cumulative_compile_timing(true)
    before = Base.cumulative_compile_time_ns()[1]
    try
        taken = lifecycle(id)
        taken["compiling"] = Int(Base.cumulative_compile_time_ns()[1] - before)
        return taken
    finally
        Base.cumulative_compile_timing(false)
    end
end

"Call `f` with a fresh state, and clean that up."
function with_state(@nospecialize(f), case::Case)
    state = case.prepare()
    try
        return f(state)
    finally
        clean_up(case, Any[state])
    end
end

"The function into which BenchmarkTools puts the timed expression."
function core_function(work::Benchmark)
    pending = copy(code_lowered(work.samplefunc)[1].code)
    while !isempty(pending)
        part = pop!(pending)
        part isa Expr && append!(pending, part.args)
        part isa GlobalRef && startswith(String(part.name), "##core#") && return getglobal(part.mod, part.name)
    end
    throw(Problem("unavailable", "this version of BenchmarkTools does not show the timed expression"))
end

"""
The calls to analyse, for a workload that has run once. A test item has no one
operation, so those of the package that were compiled for it stand in.
"""
function signatures(id::String)::Vector{Any}
    work, found = workload(id), Any[]
    work isa Case && return Any[with_state(state -> Tuple{Core.Typeof(work.operation),Core.Typeof(state)}, work)]
    if work isa Benchmark
        for instance in Base.specializations(first(methods(core_function(work))))
            Base.isdispatchtuple(instance.specTypes) && push!(found, instance.specTypes)
        end
        return found
    end
    for code in copy(INFERRED)
        instance = code.def
        instance isa Core.MethodInstance && instance.def isa Method && Base.isdispatchtuple(instance.specTypes) &&
            Base.moduleroot(instance.def.module) === load_subject() && push!(found, instance.specTypes)
    end
    isempty(found) && throw(Problem("unavailable", "it compiled none of the package's functions, so there is no call to analyse"))
    return found
end

"""
Run a workload once, calling `probe(state)` before and after its operation.
Return both answers, then `finish(state, result)`. A test item has neither a
state nor a result, and a benchmark's state is its interpolated values.
"""
function probed(@nospecialize(probe), @nospecialize(finish), id::String)::Vector{Any}
    work = workload(id)
    work isa Case && return with_state(work) do state
        before = probe(state)
        result = work.operation(state)
        work.synchronize === nothing || work.synchronize(state, result)
        answers = Any[before, probe(state), finish(state, result)]
        work.check(state, result)
        answers
    end
    state = work isa Benchmark ? work.values : nothing
    before = probe(state)
    result = work isa Benchmark ? result_of(work) : (lifecycle(id); nothing)
    return Any[before, probe(state), finish(state, result)]
end

function result_of(work::Benchmark)
    setfield!(work.params, :evals, 1)
    work.values === nothing && return work.samplefunc(work.params)[5]
    work.result === nothing && return work.samplefunc(work.values, work.params)[5]
    result = Ref{Any}()
    work.samplefunc(work.values, work.params, work.result, result)
    return result[]
end

"Add the data that a module and those inside it keep in globals."
function globals!(found::Vector{Any}, scope::Module)::Vector{Any}
    for name in names(scope; all=true)
        isdefined(scope, name) && !startswith(String(name), '#') || continue
        value = getglobal(scope, name)
        if value isa Module
            value !== scope && parentmodule(value) === scope && globals!(found, value)
        elseif !(value isa Function || value isa Type)
            push!(found, value)
        end
    end
    return found
end

# A module leads to everything that is loaded.
reachable(@nospecialize(value))::Int = Base.summarysize(value; exclude=Union{DataType,Core.TypeName,Core.MethodInstance,Module})

function footprint(@nospecialize(state))::Reply
    resident = Ref{Csize_t}(0)
    ccall(:uv_resident_set_memory, Cint, (Ref{Csize_t},), resident)
    process = reply("rss_bytes", Int(resident[]), "peak_rss_bytes", Int(max(Sys.maxrss(), resident[])))
    return reply("state", reachable(state), "globals", reachable(globals!(Any[], load_subject())), "process", process)
end

"What a state and a result hold together, without the array that joins them."
together(@nospecialize(state), @nospecialize(result))::Int =
    result === nothing ? reachable(state) : reachable(Any[state, result]) - reachable(Any[nothing, nothing])

function memory(id::String)::Reply
    before, after, both = probed(footprint, together, id)
    sample = reply(
        "globals_before_bytes", before["globals"], "globals_after_bytes", after["globals"],
        "process_before", before["process"], "process_after", after["process"],
    )
    work = workload(id)
    if work isa Case || work isa Benchmark && work.values !== nothing && work.values !== ()
        sample["state_before_bytes"], sample["state_after_bytes"] = before["state"], after["state"]
        sample["state_and_result_bytes"] = both
    end
    return sample
end

function locks(id::String)::Reply
    Threads.lock_profiling(true)
    try
        before, after = probed(_ -> Threads.LOCK_CONFLICT_COUNT[], (_, _) -> nothing, id)
        return reply("lock_conflicts", after - before)
    finally
        Threads.lock_profiling(false)
    end
end

VERBS["compiling-lifecycle"] = args -> compiling_lifecycle(args[1])
VERBS["memory"] = args -> memory(args[1])
VERBS["locks"] = args -> locks(args[1])

end
nothing
