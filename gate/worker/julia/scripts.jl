# A user's script is evaluated as `include` would, one statement at a time,
# with these calls replaced.

include("layout.jl")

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

"The last name in `name` or `Some.Module.name`."
function last_name(@nospecialize(callee))::Union{Symbol,Nothing}
    callee isa GlobalRef && return callee.name
    Meta.isexpr(callee, :., 2) && callee.args[2] isa QuoteNode && (callee = callee.args[2].value)
    return callee isa Symbol ? callee : nothing
end

function imports_subject(@nospecialize(statement))::Bool
    statement isa Expr || return false
    if statement.head === :using || statement.head === :import
        name = Symbol(SUBJECT.id.name)
        for path in statement.args
            while Meta.isexpr(path, :(:)) || Meta.isexpr(path, :as)
                path = path.args[1]
            end
            Meta.isexpr(path, :.) && path.args[1] === name && return true
        end
    elseif statement.head === :toplevel || statement.head === :block || statement.head === :module
        for part in statement.args
            imports_subject(part) && return true
        end
    end
    return false
end

function rewrite!(@nospecialize(code))
    code isa Expr && code.head !== :quote || return code
    if code.head === :macrocall && last_name(code.args[1]) === Symbol("@benchmarkable")
        return Expr(:macrocall, GlobalRef(@__MODULE__, Symbol("@deferred")), code.args[2], code)
    end
    parts = (code::Expr).args
    for i in 1:length(parts)
        parts[i] = rewrite!(parts[i])
    end
    code.head === :call || return code
    callee = code.args[1]
    if callee === :include && length(code.args) == 2
        return Expr(:call, include_script, :(Base.@__MODULE__), code.args[2])
    elseif Meta.isexpr(callee, :., 2) && callee.args[1] === :Pkg && last_name(callee) in PKG_CALLS
        keywords = length(code.args) > 1 && Meta.isexpr(code.args[2], :parameters)
        code.args[1] = instead_of_pkg
        insert!(code.args, keywords ? 3 : 2, callee.args[2])
    end
    return code
end

function before_statement(@nospecialize(statement))
    imports_subject(statement) && load_subject()
    load_image(false)
    forget_loading()
    shift_heap()
    return rewrite!(statement)
end

include_script(into::Module, path::AbstractString) = Base.include(before_statement, into, path)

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

VERBS["lacking"] = _ -> lacking()
