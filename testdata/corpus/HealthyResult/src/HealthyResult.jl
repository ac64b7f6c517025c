"Allocates only its small result, through a closure."
module HealthyResult

function roots(numbers::Vector{Float64})::Vector{Float64}
    offset = numbers[1]
    return map(x -> sqrt(x + offset), numbers)
end

end
