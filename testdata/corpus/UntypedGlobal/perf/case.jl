import UntypedGlobal

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1000),
    operation = UntypedGlobal.total,
    verify = (_, result) -> result == 2000,
)
