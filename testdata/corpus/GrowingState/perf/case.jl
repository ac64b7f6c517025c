import GrowingState

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> Vector{UInt8}[],
    operation = GrowingState.record!,
    verify = (_, result) -> result == 1,
)
