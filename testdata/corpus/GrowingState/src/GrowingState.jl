"Keeps a large record of every call in its state."
module GrowingState

function record!(history::Vector{Vector{UInt8}})::Int
    push!(history, zeros(UInt8, 2_000_000))
    return length(history)
end

end
