# Whatever a suite's own code includes or reads is the candidate's on both sides. A baseline's
# worker is given a second tree for that: the candidate's files around the baseline's own source.
# The suite's paths lead there, and the package's paths still lead to its own checkout.

"A folder of the checkout and its twin in that tree. Both are empty where the two would be the same."
const INPUTS = Ref((checkout="", twin=""))

"The files and folders of that checkout which are the source of its packages."
const OWN_SOURCE = String[]

lies_in(path::String, folder::String)::Bool =
    !isempty(folder) && (path == folder || startswith(path, joinpath(folder, "")))

moved(path::String, from::String, to::String)::String = lies_in(path, from) ? to * path[(sizeof(from) + 1):end] : path

is_own_source(path::String)::Bool = any(part -> lies_in(path, part), OWN_SOURCE)

"Where the suite finds a file of the checkout."
as_input(path::String)::String = moved(path, INPUTS[].checkout, INPUTS[].twin)
as_input(other::Any) = other

"The name by which stack frames and reports know one of the suite's files."
as_checked_out(path::String)::String = moved(path, INPUTS[].twin, INPUTS[].checkout)

"[`as_input`](@ref), except for what building the package made, which the twin lacks. It is too slow to be timed."
function find_input(path::String)::String
    isempty(INPUTS[].twin) && return path
    own = normpath(as_checked_out(path))
    return is_own_source(own) && !ispath(as_input(own)) ? own : as_input(path)
end
find_input(other::Any) = other

find_input_if_collecting(path) = COLLECTING[] ? find_input(path) : path

"Where the file `from` finds one that it includes. The package's source, and what that includes, is the side's own."
function find_included(path::String, from::String)::String
    own = as_checked_out(path)
    return is_own_source(own) || lies_in(from, INPUTS[].checkout) ? own : as_input(path)
end

function use_inputs(checkout::String, twin::String, source::Vector{String})::Reply
    append!(OWN_SOURCE, source)
    INPUTS[] = (; checkout, twin)
    cd(as_input(pwd()))
    return Reply()
end

"""
Make the ways in which code asks where it is, or where the package is, lead to the inputs. So does any
path that is put together `while_loading`, as from a folder that the package names; later that would be timed.
A benchmark script's functions may run at either time, so they ask which it is.
"""
function relocate!(@nospecialize(code), while_loading::Bool=true)
    code isa Expr && code.head !== :quote || return code
    name = isempty(code.args) ? nothing : last_name(code.args[1])
    if code.head === :macrocall && name in (Symbol("@__DIR__"), Symbol("@__FILE__")) && code.args[2] isa LineNumberNode
        file = as_input(String(something((code.args[2]::LineNumberNode).file, :none)))
        return name === Symbol("@__DIR__") ? dirname(file) : file
    end
    runs_now = while_loading && !(code.head in (:macrocall, :->, :function) || defines_method(code))
    is_setup(@nospecialize(part))::Bool =
        is_macro(code, "@benchmarkable") && Meta.isexpr(part, :(=)) && part.args[1] === :setup
    rewrite_parts!(part -> relocate!(part, runs_now || is_setup(part)), code)
    code.head === :call && name in (:pkgdir, :pathof, :joinpath) || return code
    while_loading && return Expr(:call, find_input, code)
    name === :joinpath || return Expr(:call, as_input, code)
    return COLLECTING[] ? Expr(:call, find_input_if_collecting, code) : code
end

"Give every Julia that this one starts the same packages, whatever project it is told to use."
function share_environment()::Nothing
    project = dirname(Base.active_project()::String)
    ENV["JULIA_PROJECT"] = project
    ENV["JULIA_LOAD_PATH"] = join((project, "@", "@stdlib"), Sys.iswindows() ? ';' : ':')
    return nothing
end

VERBS["inputs"] = args -> use_inputs(args[1], args[2], args[3:end])
