# A user's script is evaluated as `include` would, one statement at a time,
# with these calls replaced.

include("layout.jl")
include("inputs.jl")

"Pkg's calls that would take a script out of the environment prepared for its side."
const PKG_CALLS = (:activate, :develop, :add, :instantiate, :resolve, :update, :precompile, :status)

"What scripts asked Pkg for: package names, and the folders of packages to develop."
const WANTED_NAMES = Any[]
const WANTED_PATHS = Any[]

function want(@nospecialize(package))::Nothing
    if package isa AbstractString
        push!(isdir(package) ? WANTED_PATHS : WANTED_NAMES, isdir(package) ? abspath(package) : String(package))
    elseif package isa AbstractVector
        foreach(want, package)
    elseif hasproperty(package, :path) && package.path !== nothing
        push!(WANTED_PATHS, abspath(package.path))
    elseif hasproperty(package, :name) && package.name !== nothing
        push!(WANTED_NAMES, String(package.name))
    end
    return nothing
end

function instead_of_pkg(call::Symbol, @nospecialize(args...); options...)::Nothing
    if call === :add || call === :develop
        foreach(want, args)
        want(values(options))
    end
    return nothing
end

"Stands in for the string macro `pkg`."
function instead_of_pkg(commands::String)::Nothing
    for found in eachmatch(r"\b(?:add|dev|develop) +([^;\n]+)", commands)
        foreach(want, split(found[1], (' ', ','); keepempty=false))
    end
    return nothing
end

"The last name in `name` or `Some.Module.name`."
function last_name(@nospecialize(callee))::Union{Symbol,Nothing}
    callee isa GlobalRef && return callee.name
    Meta.isexpr(callee, :., 2) && callee.args[2] isa QuoteNode && (callee = callee.args[2].value)
    return callee isa Symbol ? callee : nothing
end

"Add the packages that `code` imports to `names`: those at its top level, or with `anywhere` all."
function imports!(names::Vector{Symbol}, @nospecialize(code), anywhere::Bool)::Vector{Symbol}
    code isa Expr || return names
    if code.head === :using || code.head === :import
        for path in code.args
            while Meta.isexpr(path, :(:)) || Meta.isexpr(path, :as)
                path = path.args[1]
            end
            name = Meta.isexpr(path, :.) ? path.args[1] : nothing
            name isa Symbol && !(name in (:., :Main, :Base, :Core)) && push!(names, name)
        end
    elseif anywhere || code.head === :toplevel || code.head === :block || code.head === :module
        for part in code.args
            imports!(names, part, anywhere)
        end
    end
    return names
end

function is_signature(@nospecialize(code))::Bool
    code isa Expr || return false
    return code.head === :call || code.head in (:where, :(::)) && is_signature(code.args[1])
end

defines_method(code::Expr)::Bool = code.head in (:function, :(=)) && is_signature(code.args[1])

"Replace each part of `code` by `rewrite` of it, except a method's signature, which only looks like a call."
function rewrite_parts!(rewrite::F, code::Expr)::Nothing where {F}
    for i in (defines_method(code) ? 2 : 1):length(code.args)
        code.args[i] = rewrite(code.args[i])
    end
    return nothing
end

"What stands for `include` in `foreach(include, files)` and `include.(files)`."
include_as_value()::Expr = Expr(:call, Base.Fix1, include_script, :(Base.@__MODULE__))

function rewrite!(@nospecialize(code))
    code isa Expr && code.head !== :quote || return code
    if code.head === :macrocall && last_name(code.args[1]) === Symbol("@benchmarkable")
        return Expr(:macrocall, GlobalRef(@__MODULE__, Symbol("@deferred")), code.args[2], code)
    end
    is_macro(code, "@pkg_str") && return Expr(:call, instead_of_pkg, code.args[3])
    rewrite_parts!(rewrite!, code)
    code.head === :macrocall && COLLECTING[] && measures_on_the_spot(code) && return measure_once!(code)
    Meta.isexpr(code, :., 2) && code.args[1] === :include && (code.args[1] = include_as_value())
    code.head === :call || return code
    callee = code.args[1]
    callee in (:foreach, :map) && get(code.args, 2, nothing) === :include && (code.args[2] = include_as_value())
    if callee === :include && length(code.args) == 2
        return Expr(:call, include_script, :(Base.@__MODULE__), code.args[2])
    elseif Meta.isexpr(callee, :., 2) && callee.args[1] === :Pkg && last_name(callee) in PKG_CALLS
        keywords = length(code.args) > 1 && Meta.isexpr(code.args[2], :parameters)
        code.args[1] = instead_of_pkg
        insert!(code.args, keywords ? 3 : 2, callee.args[2])
    elseif COLLECTING[] && last_name(callee) in MEASURING_CALLS
        code.args[1] = Expr(:call, unless_collecting, callee)
    end
    return code
end

"A file that is being evaluated, or whose evaluation threw."
mutable struct Reading <: Function
    const text::String
    "Whether it is the side's own file, whose paths do not lead to the inputs."
    const is_own::Bool
    "How many of its statements have begun."
    begun::Int
end

"Those files, the outermost first."
const READING = Reading[]

"Every file that has been included."
const INCLUDED = Any[]

statements_of(reading::Reading)::Vector{Any} =
    filter(part -> !(part isa LineNumberNode), (Meta.parseall(reading.text)::Expr).args)

function before_statement(@nospecialize(statement), is_own::Bool=false)
    keep_project_first()
    Symbol(SUBJECT.id.name) in imports!(Symbol[], statement, false) && load_subject()
    load_image(false)
    forget_loading()
    shift_heap()
    COLLECTING[] && note_makers(statement)
    return rewrite!(is_own ? statement : relocate!(statement))
end

function (reading::Reading)(@nospecialize(statement))
    reading.begun += 1
    return before_statement(statement, reading.is_own)
end

"A script may put its package's folder first in `LOAD_PATH`, where it would hide the prepared environment."
function keep_project_first()::Nothing
    at = findfirst(==("@"), LOAD_PATH)
    at === nothing || at == 1 || pushfirst!(LOAD_PATH, popat!(LOAD_PATH, at))
    return nothing
end

function include_script(into::Module, path::AbstractString)
    share_environment()
    including = get(task_local_storage(), :SOURCE_PATH, nothing)::Union{String,Nothing}
    from = something(including, "")
    source = find_included(abspath(dirname(from), path), from)
    isfile(source) || throw(Problem("threw", "there is no file $(as_checked_out(source)) to include"))
    depth, reading = length(READING), Reading(read(source, String), lies_in(source, INPUTS[].checkout), 0)
    push!(READING, reading)
    push!(INCLUDED, as_checked_out(source))
    value = task_local_storage(:SOURCE_PATH, source) do
        include_string(reading, into, reading.text, as_checked_out(source))
    end
    resize!(READING, depth)
    return value
end

"A new module below `Main`, in which `include` and `eval` work."
fresh_module(name::Symbol)::Module = Core.eval(Main, :(module $(gensym(name)) end))

"The value of a global that may have been defined since this call began."
latest(scope::Module, name::Symbol) = invokelatest(getglobal, scope, name)
defines(scope::Module, name::Symbol)::Bool = invokelatest(isdefined, scope, name)

"What scripts asked Pkg for that the environment lacks."
function lacking()::Reply
    names = filter(name -> Base.identify_package(name) === nothing, WANTED_NAMES)
    return Reply("names" => names, "paths" => WANTED_PATHS)
end

"The packages that the environment lacks, of those that the scripts which threw were importing or were still to import."
function missing_imports()::Reply
    names = Symbol[]
    for reading in READING, (i, statement) in enumerate(statements_of(reading))
        imports!(names, statement, i == reading.begun)
    end
    return Reply("names" => filter(name -> Base.identify_package(name) === nothing, String.(unique(names))))
end

VERBS["missing-imports"] = _ -> missing_imports()
VERBS["lacking"] = _ -> lacking()
