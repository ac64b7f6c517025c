import BoxedCapture

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1000),
    operation = BoxedCapture.total,
    verify = (_, result) -> result == 1000,
)
