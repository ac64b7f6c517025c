import MissingAnalyzer

make_case(::AbstractDict)::NamedTuple = (
    prepare = () -> ones(1000),
    operation = MissingAnalyzer.total,
    verify = (_, result) -> result == 1000,
)
