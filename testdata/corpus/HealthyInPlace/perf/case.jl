import HealthyInPlace

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(10_000),
    operation = HealthyInPlace.accumulate_into!,
    verify = (_, result) -> result == 10_000,
)
