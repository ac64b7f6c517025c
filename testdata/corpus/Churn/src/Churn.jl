"Makes enough garbage for several collections in one call."
module Churn

function chains(count::Int)::Int
    links = 0
    for _ in 1:count
        cells = [Ref(i) for i in 1:2_000_000]
        links += length(cells)
    end
    return links
end

end
