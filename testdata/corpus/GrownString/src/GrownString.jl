"Builds a string by copying it at every step."
module GrownString

function commas(count::Int)::String
    text = ""
    for _ in 1:count
        text *= ","
    end
    return text
end

end
