"Keeps its field's type in a parameter."
module HealthyParametric

struct Scaled{T<:Real}
    factor::T
    numbers::Vector{Float64}
end

function total(scaled::Scaled)::Float64
    sum = 0.0
    for x in scaled.numbers
        sum += scaled.factor * x
    end
    return sum
end

end
