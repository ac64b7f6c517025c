using WordStats

sample_words()::Vector{String} = ["word$(i % 100)" for i in 1:2000]

count_words_case(::AbstractDict)::NamedTuple = (
    prepare = sample_words,
    operation = count_words,
    verify = (_, counts) -> length(counts) == 100 && all(==(20), values(counts)),
)

longest_word_case(::AbstractDict)::NamedTuple = (
    prepare = sample_words,
    operation = longest_word,
    verify = (_, longest) -> longest == 6,
)

vowels_case(::AbstractDict)::NamedTuple = (
    prepare = () -> join(sample_words(), ' '),
    operation = vowels,
    verify = (_, found) -> found == 2000,
)
