"Assigns to a variable that a closure has captured."
module BoxedCapture

function total(numbers::Vector{Float64})::Float64
    sum = 0.0
    foreach(x -> sum += x, numbers)
    return sum
end

end
