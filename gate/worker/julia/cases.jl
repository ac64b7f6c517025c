"A workload whose every evaluation gets a state of its own."
struct Case <: Workload
    prepare::Any
    operation::Any
    "Throws a `Problem` for a wrong result."
    check::Any
    "Timed with the operation, or `nothing`."
    synchronize::Any
    "Called for every state that was prepared, or `nothing`."
    cleanup::Any
end

"[`as_user`](@ref), in a call that the optimiser may not merge with the timing loop."
@inline as_user_apart(f::F, args::Vararg{Any,N}) where {F,N} = @noinline f(args...)

const ELAPSED = Ref{UInt64}(0)

# The only code that is compiled for each case. Keeping the results, which are
# checked afterwards, also keeps the optimiser from dropping the work.
@noinline function timed_operations(operation::F, synchronize::G, states::Vector{S}, results::Vector{R})::Nothing where {F,G,S,R}
    started = time_ns()
    for i in eachindex(states)
        state = @inbounds states[i]
        result = as_user_apart(operation, state)
        synchronize === nothing || as_user_apart(synchronize, state, result)
        @inbounds results[i] = result
    end
    ELAPSED[] = time_ns() - started
    return nothing
end

"The result type of each operation and type of state, since inferring it takes longer than a sample."
const RESULT_TYPES = IdDict{Any,Any}()

function evaluate(case::Case, prepared::Vector{Any})::Sample
    state_type = typeof(prepared[1])
    for state in prepared
        typeof(state) === state_type || (state_type = Any)
    end
    signature = Tuple{Core.Typeof(case.operation),state_type}
    haskey(RESULT_TYPES, signature) || (RESULT_TYPES[signature] = Core.Compiler.return_type(signature))
    states = Vector{state_type}(prepared)
    results = Vector{RESULT_TYPES[signature]}(undef, length(prepared))
    before = Base.gc_num()
    timed_operations(case.operation, case.synchronize, states, results)
    taken = sample_of(ELAPSED[], before, length(prepared))
    for i in eachindex(prepared)
        case.check(prepared[i], results[i])
    end
    return taken
end

"The states that are prepared and not yet cleaned up, and their case."
const STATES = Any[]
const IN_PROGRESS = Ref{Case}()

"Clean up every state, even after one fails, and say which remain."
function clean_up(case::Case, prepared::Vector{Any})::Nothing
    case.cleanup === nothing && empty!(prepared)
    failures = String[]
    while !isempty(prepared)
        state = popfirst!(prepared)
        try
            disable_sigint(() -> case.cleanup(state))
        catch err
            err isa InterruptException && (announce_cleanup(); clean_up(case, prepared); rethrow())
            push!(failures, string(first(repr(state; context=:limit => true), 200), ": ", error_text(err)))
        end
    end
    isempty(failures) || throw(Problem("cleanup", "cleanup failed, leaving $(length(failures)) behind:\n" * join(unique(failures), "\n")))
    return nothing
end

function sample(case::Case, evals::Int)::Sample
    IN_PROGRESS[] = case
    try
        for _ in 1:evals
            push!(STATES, as_user(case.prepare))
        end
        return evaluate(case, STATES)
    catch err
        err isa InterruptException && announce_cleanup()
        rethrow()
    finally
        clean_up(case, STATES)
    end
end

"An exit hook, for a workload that exits or that an interrupt did not reach."
function clean_up_at_exit()::Nothing
    isempty(STATES) && return nothing
    try
        announce_cleanup()
        clean_up(IN_PROGRESS[], STATES)
    catch err
        # This may run in a task that has ended, which cannot write to the log.
        send(Reply("problem" => Reply("cause" => "cleanup", "message" => error_text(err))))
    end
    return nothing
end
