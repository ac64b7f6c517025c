import GrownString

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> 2000,
    operation = GrownString.commas,
    verify = (_, result) -> sizeof(result) == 2000,
)
