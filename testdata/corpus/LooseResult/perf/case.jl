import LooseResult

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> Dict{Symbol,Any}(:tolerance => 0.5),
    operation = LooseResult.tolerance,
    verify = (_, result) -> result === 0.5,
)
