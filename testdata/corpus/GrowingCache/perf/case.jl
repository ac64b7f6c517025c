import GrowingCache

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> 2_000_000,
    operation = GrowingCache.remember,
    verify = (_, result) -> result == 2_000_000,
)
