import Throwing

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1),
    operation = Throwing.second,
    verify = (_, result) -> result == 1,
)
