"""
Julia's own profilers, run around turns of a workload. Samples leave as raw
addresses in a file, and perfgate asks for the names of those that it needs.
"""
module Sampler

# Each verb runs only a few times, so compiling is all that it costs.
Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..stdlib

const Profile = stdlib("Profile", "9abbd945-dff8-562f-b5e8-e1ebf5ef1b79")
const BUFFER_WORDS = 10_000_000
const DELAY = Ref(0.0)

"Take a turn, and add the allocations of all of it, set-up included."
function counted_turn(turn::Vector{String})::Reply
    before = Base.gc_num()
    reply = VERBS["turn"](turn)
    reply["traffic"] = Base.gc_alloc_count(Base.GC_Diff(Base.gc_num(), before))
    return reply
end

function sample_time(path::String, delay::Float64, turn::Vector{String})::Reply
    # This frees the buffer, in which a late sample can crash Julia, so it is done only for a new delay.
    DELAY[] == delay || Profile.init(BUFFER_WORDS, delay)
    DELAY[] = delay
    Profile.clear()
    Profile.start_timer()
    reply = try
        VERBS["turn"](turn)
    finally
        Profile.stop_timer()
    end
    file = open(path, "w")
    unsafe_write(file, Ptr{UInt8}(Profile.get_data_pointer()), UInt(sizeof(UInt) * Profile.len_data()))
    close(file)
    return reply
end

"Write each allocation as its size, the length of its backtrace and the backtrace."
@noinline function write_allocations(file::IOStream)::Nothing
    results = ccall(:jl_fetch_alloc_profile, Profile.Allocs.RawResults, ())
    for i in 1:results.num_allocs
        allocation = unsafe_load(results.allocs, i)
        write(file, allocation.size)
        write(file, allocation.backtrace.size)
        unsafe_write(file, Ptr{UInt8}(allocation.backtrace.data), sizeof(UInt) * allocation.backtrace.size)
    end
    return nothing
end

function sample_allocations(path::String, rate::Float64, turn::Vector{String})::Reply
    Profile.Allocs.clear()
    Profile.Allocs.start(; sample_rate=rate)
    reply = try
        VERBS["turn"](turn)
    finally
        Profile.Allocs.stop()
    end
    file = open(path, "w")
    write_allocations(file)
    close(file)
    return reply
end

"The library that holds an address, its start, and the exported symbol around the address; any may be null."
function loader_names(address::Ptr{Cvoid})::Vector{Ptr{UInt8}}
    info = fill(Ptr{UInt8}(0), 4)
    @static Sys.isunix() && ccall(:dladdr, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), address, info)
    return info
end

"""
The frames at an address, innermost first, each as function, file, line and
whether it is native. One in the system image has only the file and an offset.
"""
function frames_at(address::Ptr{Cvoid})::Vector{Any}
    names = loader_names(address)
    library = names[1] == C_NULL ? "" : unsafe_string(names[1])
    in_system_image = library == unsafe_string(Base.JLOptions().image_file)
    in_system_image && Sys.islinux() && return Any[Any["", library, 0, false, Int(address - names[2])]]
    # The loader knows a native library's symbols, and Julia would search its whole file for each.
    if !isempty(library) && !occursin("/compiled/", library) && !in_system_image
        return Any[Any[names[3] == C_NULL ? "" : unsafe_string(names[3]), library, 0, true]]
    end
    frames = Any[]
    for frame in Base.StackTraces.lookup(address)
        push!(frames, Any[String(frame.func), String(frame.file), frame.line, frame.from_c])
    end
    return frames
end

function look_up(addresses::Vector{String})::Reply
    found = Any[]
    for address in addresses
        push!(found, frames_at(Ptr{Cvoid}(parse(Int, address))))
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
VERBS["sample-time"] = args -> sample_time(args[1], parse(Float64, args[2]), args[3:end])
VERBS["sample-allocations"] = args -> sample_allocations(args[1], parse(Float64, args[2]), args[3:end])
VERBS["look-up"] = args -> look_up(args)
VERBS["outline"] = args -> outline(args[1])

end
nothing
