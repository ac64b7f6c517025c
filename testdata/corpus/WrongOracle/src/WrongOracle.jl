"Is right, and its scenario expects another answer."
module WrongOracle

function total(numbers::Vector{Float64})::Float64
    sum = 0.0
    for x in numbers
        sum += x
    end
    return sum
end

end
