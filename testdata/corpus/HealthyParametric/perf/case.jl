import HealthyParametric

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> HealthyParametric.Scaled(2.0, ones(10_000)),
    operation = HealthyParametric.total,
    verify = (_, result) -> result == 20_000,
)
