import SlowFirstCall

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> 21,
    operation = SlowFirstCall.query,
    verify = (_, result) -> result == 42,
)
