import CopiedSlices

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1000),
    operation = CopiedSlices.windows,
    verify = (_, result) -> result == 90100,
)
