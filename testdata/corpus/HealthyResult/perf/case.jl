import HealthyResult

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> fill(2.0, 1000),
    operation = HealthyResult.roots,
    verify = (_, result) -> result[end] == 2,
)
