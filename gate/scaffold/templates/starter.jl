import <%.Package%>

# A workload to start from: replace the sorting by a call of <%.Package%>.
# Only `operation` is timed. Each call gets a new state from `prepare`, and
# `verify` must return true.
starter_case(::AbstractDict)::NamedTuple = (
    prepare = () -> [mod(7919 * i, 1009) for i in 1:1000],
    operation = numbers -> sort!(numbers),
    verify = (_, sorted) -> issorted(sorted),
)
