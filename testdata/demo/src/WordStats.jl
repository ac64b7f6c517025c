"Small statistics of a text."
module WordStats

export count_words, longest_word, vocabulary

"The number of times that each word occurs."
function count_words(words::Vector{String})::Dict{String,Int}
    counts = Dict{String,Int}()
    for word in words
        counts[word] = get(counts, word, 0) + 1
    end
    return counts
end

"The length of the longest word, in characters."
function longest_word(words::Vector{String})::Int
    return maximum(length, words)
end

"The different words, in the order of their first use."
function vocabulary(words::Vector{String})::Vector{String}
    found, seen = String[], Set{String}()
    for word in words
        word in seen && continue
        push!(seen, word)
        push!(found, word)
    end
    return found
end

end
