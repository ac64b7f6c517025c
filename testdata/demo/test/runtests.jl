using WordStats, Test

@testset "WordStats" begin
    words = ["to", "be", "or", "not", "to", "be"]
    @test count_words(words)["be"] == 2
    @test longest_word(words) == 3
    @test vocabulary(words) == ["to", "be", "or", "not"]
end
