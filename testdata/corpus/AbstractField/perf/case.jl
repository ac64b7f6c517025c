import AbstractField

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> AbstractField.Scaled(2.0, ones(1000)),
    operation = AbstractField.total,
    verify = (_, result) -> result == 2000,
)
