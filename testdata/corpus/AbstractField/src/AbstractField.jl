"Reads a field of an abstract type in its loop."
module AbstractField

struct Scaled
    factor::Real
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
