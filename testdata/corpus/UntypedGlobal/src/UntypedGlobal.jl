"Reads a global that is not constant."
module UntypedGlobal

factor = 2.0

function total(numbers::Vector{Float64})::Float64
    sum = 0.0
    for x in numbers
        sum += factor * x
    end
    return sum
end

end
