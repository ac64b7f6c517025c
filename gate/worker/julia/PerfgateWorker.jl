"""
The part of perfgate that must run inside Julia. It needs only the standard
library, is loaded from outside the user's environment, and decides nothing:
it declares workloads and runs them as it is told.
"""
module PerfgateWorker

import Random, Serialization

include("protocol.jl")
include("problems.jl")
include("internals.jl")
include("package.jl")
include("image.jl")
include("scripts.jl")
include("rebuild.jl")
include("sampling.jl")
include("benchmarks.jl")
include("cases.jl")
include("scenarios.jl")
include("features.jl")
include("testitems.jl")
include("replay.jl")
include("outline.jl")
include("graph.jl")
include("roots.jl")

"Add verbs that few runs need, so that the others do not pay to load them."
function extend(name::String, source::String)::Reply
    push!(OWN_FILES, name)
    include_string(@__MODULE__, source, name)
    return Reply()
end

VERBS["extend"] = args -> extend(args[1], args[2])

include("precompile.jl")

end
