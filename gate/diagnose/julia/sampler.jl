"""
Julia's own sampler, run around turns of a workload. Samples leave as raw
addresses in a file, and perfgate asks for the names of those that it needs.
"""
module Sampler

# Each verb runs only a few times, so compiling is all that it costs.
Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..Problem, ..cause_of, ..error_text

const BUFFER_WORDS = 10_000_000
const SYSTEM_IMAGE = unsafe_string(getfield(Base.JLOptions(), :image_file))
const STACK_BYTES = 8 << 20
"The nanoseconds between samples, as they were last set."
const DELAY = Int[0]

"Take a turn, and add the allocations of all of it, set-up included."
function counted_turn(turn::Vector{String})::Reply
    before = Base.gc_num()
    reply = VERBS["turn"](turn)
    reply["traffic"] = Base.gc_alloc_count(Base.GC_Diff(Base.gc_num(), before))
    return reply
end

"""
Take a turn on a stack of its own. Nearly all the cost of a sample is walking
the stack, and most of the main one is the frames that serve the request.
"""
function shallow_turn(turn::Vector{String})::Reply
    task = Task(() -> VERBS["turn"](turn), STACK_BYTES)
    Base._wait(schedule(task))
    istaskfailed(task) || return task.result
    # Only the task's own frames tell whose fault it is.
    err, backtrace = last(current_exceptions(task))
    throw(Problem(cause_of(err, stacktrace(backtrace)), error_text(err)))
end

# `Profile` only wraps these calls, and loading and compiling it takes longer than sampling does.
function sample_time(path::String, delay::Int, turn::Vector{String})::Reply
    # This frees the buffer, in which a late sample can crash Julia, so it is done only for a new delay.
    DELAY[1] == delay || ccall(:jl_profile_init, Cint, (Int, Int), BUFFER_WORDS, delay) === Cint(0) || error("no memory for the samples")
    DELAY[1] = delay
    ccall(:jl_profile_clear_data, Cvoid, ())
    # Julia 1.12 asks whether to sample all tasks; earlier ones ignore the argument.
    ccall(:jl_profile_start_timer, Cint, (Bool,), false) === Cint(0) || error("the sampler did not start")
    reply = try
        shallow_turn(turn)
    finally
        ccall(:jl_profile_stop_timer, Cvoid, ())
    end
    file = open(path, "w")
    unsafe_write(file, ccall(:jl_profile_get_data, Ptr{UInt8}, ()), UInt(sizeof(UInt) * ccall(:jl_profile_len_data, Int, ())))
    close(file)
    return reply
end

"The library that holds an address, its start, and the exported symbol around the address; empty where unknown."
function loader_names(address::Int)::Vector{Any}
    info = Int[0, 0, 0, 0]
    @static Sys.isunix() && ccall(:dladdr, Cint, (Int, Ptr{Int}), address, info)
    return Any[text_at(info[1]), info[2], text_at(info[3])]
end

text_at(address::Int)::String = address == 0 ? "" : unsafe_string(Ptr{UInt8}(address))

"""
The frames at an address, innermost first, each as function, file, line and
whether it is native. One in the system image has only the file and an offset.
"""
function frames_at(address::Int)::Vector{Any}
    names = loader_names(address)
    library, in_system_image = names[1], names[1] == SYSTEM_IMAGE
    in_system_image && Sys.islinux() && return Any[Any["", library, 0, false, address - names[2]]]
    # The loader knows a native library's symbols, and Julia would search its whole file for each.
    if !isempty(library) && !occursin("/compiled/", library) && !in_system_image
        return Any[Any[names[3], library, 0, true]]
    end
    frames, found = Any[], Base.StackTraces.lookup(Ptr{Cvoid}(address))
    for i in 1:length(found)
        push!(frames, Any[String(found[i].func), String(found[i].file), found[i].line, found[i].from_c])
    end
    return frames
end

function look_up(addresses::Vector{String})::Reply
    found = Any[]
    for address in addresses
        push!(found, frames_at(parse(Int, address)))
    end
    return reply_of("frames", found)
end

reply_of(name::String, value::Vector{Any})::Reply = setindex!(Reply(), value, name)

head_of(@nospecialize(code))::Symbol = code isa Expr ? code.head : :none

"The name that a signature defines, or `nothing` if it is no signature."
function defined_name(@nospecialize(signature))::Union{String,Nothing}
    while head_of(signature) === :where || head_of(signature) === :(::)
        signature = signature.args[1]
    end
    head_of(signature) === :call || return nothing
    name = signature.args[1]
    while name isa Expr || name isa QuoteNode
        name = name isa QuoteNode ? name.value : name.head === :curly ? name.args[1] : name.args[end]
    end
    return name isa Symbol ? String(name) : "function"
end

"Add the line at which each outermost function starts, and with no name that of every other statement."
function outline!(starts::Vector{Any}, @nospecialize(code))::Nothing
    code isa LineNumberNode && push!(starts, Any[code.line, ""])
    code isa Expr || return nothing
    if (code.head === :function || code.head === :macro || code.head === :(=)) && head_of(code.args[end]) === :block
        name, body = defined_name(code.args[1]), code.args[end].args
        if name !== nothing && !isempty(body) && body[1] isa LineNumberNode
            push!(starts, Any[body[1].line, code.head === :macro ? "@" * name : name])
            return nothing
        end
    end
    for i in 1:length(code.args)
        outline!(starts, code.args[i])
    end
    return nothing
end

function outline(path::String)::Reply
    starts = Any[]
    outline!(starts, Meta.parseall(read(path, String)))
    return reply_of("starts", starts)
end

VERBS["counted-turn"] = args -> counted_turn(args)
VERBS["sample-time"] = args -> sample_time(args[1], parse(Int, args[2]), args[3:end])
VERBS["look-up"] = args -> look_up(args)
VERBS["outline"] = args -> outline(args[1])

end
nothing
