import AnyElements

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> Vector{Any}(collect(1.0:1000.0)),
    operation = AnyElements.total,
    verify = (_, result) -> result == 500500,
)
