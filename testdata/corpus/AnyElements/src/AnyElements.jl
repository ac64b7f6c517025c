"Adds up the elements of an untyped vector."
module AnyElements

function total(numbers::Vector{Any})::Float64
    sum = 0.0
    for x in numbers
        sum += x
    end
    return sum
end

end
