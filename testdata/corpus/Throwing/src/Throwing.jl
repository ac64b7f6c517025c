"Reads past the end of its input."
module Throwing

second(numbers::Vector{Float64})::Float64 = numbers[2]

end
