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

"The weight of a line that is wanted though it is in nothing that has changed."
const OPTIONAL = 1

"""
What has run since an earlier reading: each wanted line's index and count, the count of all lines, and a
score. That is the weight of the lines and how often they ran, in which optional ones count only if they are all.
"""
function since(before::Vector{UInt64})::Tuple{Vector{Any},Int,Tuple{Int,Int}}
    lines, work, changed, optional = Any[], 0, (0, 0), (0, 0)
    for i in eachindex(before)
        runs = Int(unsafe_load(ADDRESSES[i]) - before[i])
        work += runs
        runs > 0 && WEIGHTS[i] > 0 || continue
        push!(push!(lines, i - 1), runs)
        if WEIGHTS[i] == OPTIONAL
            optional = (optional[1] + 1, optional[2] + runs)
        else
            changed = (changed[1] + WEIGHTS[i], changed[2] + runs)
        end
    end
    return lines, work, changed[1] > 0 ? (length(before) + changed[1], changed[2]) : optional
end

end
