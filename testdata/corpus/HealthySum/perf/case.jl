import HealthySum

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(10_000),
    operation = HealthySum.total,
    verify = (_, result) -> result == 20_000,
)
