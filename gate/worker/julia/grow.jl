# Larger inputs of the same shape as a test's, with fresh elements. They are the same in every worker.

"The length of an input that can be grown, and otherwise 0."
function extent(@nospecialize(input))::Int
    input isa Union{Vector,Matrix,String,UnitRange,StepRange,StepRangeLen,AbstractDict,AbstractSet} || return 0
    return min(length(input), typemax(Int))
end

"The length of the longest input that can be grown."
extent_of(inputs::Vector{Any})::Int = maximum(extent, inputs; init=0)

"Grow the longest inputs to `size` elements, all together, since their lengths may have to agree."
function grown(inputs::Vector{Any}, size::Int)::Vector{Any}
    longest, larger = extent_of(inputs), copy(inputs)
    for (i, input) in enumerate(inputs)
        size > 0 && extent(input) == longest && (larger[i] = grow(Random.Xoshiro(size), input, size))
    end
    return larger
end

"`size` elements that are like those given, and differ from one another where their type allows."
function elements(rng::Random.Xoshiro, given::Vector, size::Int)::Vector{Any}
    made = Any[variant(rng, given[mod1(i, length(given))], given, i) for i in 1:size]
    ordered = all(x -> x isa Union{Real,String,Char} && typeof(x) === typeof(given[1]), given) && issorted(given)
    return ordered ? sort!(made) : Random.shuffle!(rng, made)
end

"The `i`th element, which is to be like `model`, one of those `given`."
function variant(rng::Random.Xoshiro, @nospecialize(model), given::Vector, i::Int)
    kin = Any[x for x in Iterators.take(given, 16) if typeof(x) === typeof(model)]
    push!(kin, model)
    # Counting up from the least keeps a permutation one, and a positive number positive.
    model isa Union{Base.BitInteger,BigInt} && return minimum(kin) + (i - 1) % typeof(model)
    model isa AbstractFloat && return oftype(model, minimum(kin) + rand(rng) * max(maximum(kin) - minimum(kin), 1))
    model isa Union{String,Symbol} && return typeof(model)(string(model, i))
    model isa Char && isletter(model) && return i <= 26 ? 'a' + (i - 1) : Char(0x4e00 + i)
    if model isa Union{Pair,Tuple}
        parts = Any[variant(rng, model[k], Any[x[k] for x in kin], i) for k in 1:length(model)]
        return model isa Pair ? typeof(model)(parts...) : Tuple(parts)
    end
    return deepcopy(model)
end

grow(rng::Random.Xoshiro, input::Vector, size::Int) = typeof(input)(elements(rng, input, size))

function grow(rng::Random.Xoshiro, input::Matrix, size::Int)
    rows, columns = ceil.(Int, Base.size(input) .* sqrt(size / length(input)))
    return reshape(grow(rng, vec(input), rows * columns), rows, columns)
end

grow(::Random.Xoshiro, input::UnitRange, size::Int) = typeof(input)(first(input), first(input) + (size - 1))
grow(::Random.Xoshiro, input::AbstractRange, size::Int) = range(first(input); step=step(input), length=size)

function grow(rng::Random.Xoshiro, input::Union{AbstractDict,AbstractSet}, size::Int)
    larger = empty(input)
    for element in elements(rng, collect(input), size)
        push!(larger, element)
    end
    return larger
end

"Repeat a text, with its small letters exchanged anew each time, so that its words are fresh and its punctuation stays."
function grow(rng::Random.Xoshiro, input::String, size::Int)::String
    separator = occursin(' ', input) && !isspace(last(input)) ? " " : ""
    text, letters = IOBuffer(), collect('a':'z')
    for _ in 1:cld(size, length(input))
        for c in input * separator
            write(text, 'a' <= c <= 'z' ? letters[c - 'a' + 1] : c)
        end
        Random.shuffle!(rng, letters)
    end
    return first(String(take!(text)), size)
end
