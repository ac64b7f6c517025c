"Julia's coverage counters, which tell which of the package's lines a call ran."
module Counters

Base.Experimental.@compiler_options infer = true

"The counter of every line of the package, file after file, and how much each line is wanted."
const ADDRESSES = Ptr{UInt64}[]
const WEIGHTS = Int[]

"LLVM's view of a string."
struct StringRef
    text::Ptr{UInt8}
    size::Csize_t
end

"Add a file, with a digit for the weight of each line. Say whether this Julia allows that."
function add(file::String, weights::String)::Bool
    library = Libc.Libdl.dlopen("libjulia-internal"; throw_error=false)
    library === nothing && return false
    address = Libc.Libdl.dlsym(library, "_Z24jl_coverage_data_pointerN4llvm9StringRefEi"; throw_error=false)
    address === nothing && return false
    GC.@preserve file for line in 1:sizeof(weights)
        push!(ADDRESSES, ccall(address, Ptr{UInt64}, (StringRef, Cint), StringRef(pointer(file), sizeof(file)), line))
        push!(WEIGHTS, codeunit(weights, line) - UInt8('0'))
    end
    return true
end

now()::Vector{UInt64} = UInt64[unsafe_load(address) for address in ADDRESSES]

"""
What has run since an earlier reading: each wanted line's index and count, the count
of all lines, the weight of the wanted lines, and their count.
"""
function since(before::Vector{UInt64})::Tuple{Vector{Any},Int,Int,Int}
    lines, work, weight, wanted_work = Any[], 0, 0, 0
    for i in eachindex(before)
        runs = Int(unsafe_load(ADDRESSES[i]) - before[i])
        work += runs
        runs > 0 && WEIGHTS[i] > 0 || continue
        push!(push!(lines, i - 1), runs)
        weight, wanted_work = weight + WEIGHTS[i], wanted_work + runs
    end
    return lines, work, weight, wanted_work
end

end
