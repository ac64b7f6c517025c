"A typed loop that reads a constant."
module HealthySum

const FACTOR = 2.0

function total(numbers::Vector{Float64})::Float64
    sum = 0.0
    for x in numbers
        sum += FACTOR * x
    end
    return sum
end

end
