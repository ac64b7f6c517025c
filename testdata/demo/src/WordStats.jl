"Small statistics of a text."
module WordStats

export count_words, longest_word, vowels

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

"The number of vowels in a text."
function vowels(text::String)::Int
    return count(in(('a', 'e', 'i', 'o', 'u')), text)
end

end
