import HealthyUnion

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> collect(1.0:10_000.0),
    operation = HealthyUnion.first_above,
    verify = (_, result) -> result == 9001,
)
