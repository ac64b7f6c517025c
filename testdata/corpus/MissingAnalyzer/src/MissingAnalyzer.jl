"Is healthy, and is asked for an analyzer that its environment lacks."
module MissingAnalyzer

function total(numbers::Vector{Float64})::Float64
    sum = 0.0
    for x in numbers
        sum += x
    end
    return sum
end

end
