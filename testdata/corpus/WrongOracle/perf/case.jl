import WrongOracle

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1000),
    operation = WrongOracle.total,
    verify = (_, result) -> result == 999,
)
