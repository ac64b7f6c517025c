"Changes its input without allocating, and has a path that throws."
module HealthyInPlace

function accumulate_into!(numbers::Vector{Float64})::Float64
    isempty(numbers) && throw(ArgumentError("expected numbers, and got $(length(numbers))"))
    for i in 2:length(numbers)
        numbers[i] += numbers[i - 1]
    end
    return numbers[end]
end

end
