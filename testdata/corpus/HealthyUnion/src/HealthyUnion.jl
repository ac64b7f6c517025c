"Returns a small union, and reads a typed global."
module HealthyUnion

threshold::Float64 = 9000.0

function first_above(numbers::Vector{Float64})::Union{Int,Nothing}
    for i in eachindex(numbers)
        numbers[i] > threshold && return i
    end
    return nothing
end

end
