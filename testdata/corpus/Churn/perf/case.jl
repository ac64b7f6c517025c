import Churn

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> 3,
    operation = Churn.chains,
    verify = (_, result) -> result == 6_000_000,
)
