"Adds to a global cache that nothing empties."
module GrowingCache

const CACHE = Vector{UInt8}[]

function remember(size::Int)::Int
    push!(CACHE, zeros(UInt8, size))
    return length(CACHE[end])
end

end
