"Julia's allocation profiler, whose samples leave as those of `Sampler` do."
module Allocations

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..stdlib
import ..Sampler: shallow_turn

const Profile = stdlib("Profile", "9abbd945-dff8-562f-b5e8-e1ebf5ef1b79")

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
        shallow_turn(turn)
    finally
        Profile.Allocs.stop()
    end
    file = open(path, "w")
    write_allocations(file)
    close(file)
    return reply
end

# The rate comes in billionths, since Julia would have to compile its parser of fractions.
VERBS["sample-allocations"] = args -> sample_allocations(args[1], parse(Int, args[2]) / 1e9, args[3:end])

end
nothing
