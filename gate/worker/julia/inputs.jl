# Whatever a suite's own code includes or reads is the candidate's on both sides. A baseline's
# worker is given a second tree for that: the candidate's files around the baseline's own source.
# The suite's paths lead there, and the package's paths still lead to its own checkout.

"A folder of the checkout and its twin in that tree. Both are empty where the two would be the same."
const INPUTS = Ref((checkout="", twin=""))

function moved(path::String, from::String, to::String)::String
    isempty(from) && return path
    return path == from || startswith(path, joinpath(from, "")) ? to * path[(sizeof(from) + 1):end] : path
end

"Where the suite finds a file of the checkout."
as_input(path::String)::String = moved(path, INPUTS[].checkout, INPUTS[].twin)
as_input(other::Any) = other

"The name by which stack frames and reports know one of the suite's files."
as_checked_out(path::String)::String = moved(path, INPUTS[].twin, INPUTS[].checkout)

function use_inputs(checkout::String, twin::String)::Reply
    INPUTS[] = (; checkout, twin)
    cd(as_input(pwd()))
    return Reply()
end

"""
Make the ways in which code asks where it is, or where the package is, lead to the inputs. So does any
path that is put together `while_loading`, as from a folder that the package names; later that would be timed.
"""
function relocate!(@nospecialize(code), while_loading::Bool=true)
    code isa Expr && code.head !== :quote || return code
    name = isempty(code.args) ? nothing : last_name(code.args[1])
    if code.head === :macrocall && name in (Symbol("@__DIR__"), Symbol("@__FILE__")) && code.args[2] isa LineNumberNode
        file = as_input(String(something((code.args[2]::LineNumberNode).file, :none)))
        return name === Symbol("@__DIR__") ? dirname(file) : file
    end
    runs_now = while_loading && !(code.head in (:macrocall, :->, :function) || defines_method(code))
    rewrite_parts!(part -> relocate!(part, runs_now), code)
    finds_path = name in (:pkgdir, :pathof) || while_loading && name === :joinpath
    return code.head === :call && finds_path ? Expr(:call, as_input, code) : code
end

"Give every Julia that this one starts the same packages, whatever project it is told to use."
function share_environment()::Nothing
    project = dirname(Base.active_project()::String)
    ENV["JULIA_PROJECT"] = project
    ENV["JULIA_LOAD_PATH"] = join((project, "@", "@stdlib"), Sys.iswindows() ? ';' : ':')
    return nothing
end

VERBS["inputs"] = args -> use_inputs(args[1], args[2])
