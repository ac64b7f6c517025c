"Copies a slice where a view would do."
module CopiedSlices

function windows(numbers::Vector{Float64})::Float64
    total = 0.0
    for i in 1:(length(numbers) - 99)
        total += sum(numbers[i:(i + 99)])
    end
    return total
end

end
