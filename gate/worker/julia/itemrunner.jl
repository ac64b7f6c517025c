# What a package's test/runtests.jl says about its items. The file is parsed and never run.

mutable struct ItemRunner
    "Whether a loop may assign an item's globals, as in ReTestItems."
    soft_scope::Bool
    "An item that has one of these tags is measured whatever the filters say."
    wanted::Vector{Symbol}
    "The statements of runtests.jl."
    statements::Vector{Any}
    "The filter of each call that runs items, where `nothing` admits all. It is evaluated on first use."
    filters::Union{Vector{Any},Nothing}
end

const RUNNER = ItemRunner(false, Symbol[], Any[], nothing)

function declare_runner(file::String, soft_scope::Bool, wanted::Vector{String})::Reply
    RUNNER.soft_scope, RUNNER.wanted = soft_scope, Symbol[Symbol(tag) for tag in wanted]
    isfile(file) && (RUNNER.statements = (Meta.parseall(read(file, String); filename=file)::Expr).args)
    return Reply()
end

function in_soft_scope(@nospecialize(statement))
    top_level_only = (:toplevel, :module, :using, :import, :export, :global, :const)
    statement isa Expr && !(statement.head in top_level_only) || return statement
    return Expr(:block, Expr(:softscope, true), statement)
end

"The code of the filter that is given to a call as a keyword, or `nothing`."
function filter_keyword(call::Expr)
    for part in call.args
        Meta.isexpr(part, :parameters) && filter_keyword(part) !== nothing && return filter_keyword(part)
        part === :filter && return part
        (Meta.isexpr(part, :(=)) || Meta.isexpr(part, :kw)) && part.args[1] === :filter && return part.args[2]
    end
    return nothing
end

"Add the code of the filter of every call in `code` that runs items."
function find_filters!(filters::Vector{Any}, @nospecialize(code))::Nothing
    code isa Expr || return nothing
    callee = code.head === :call ? last_name(code.args[1]) : nothing
    if is_macro(code, "@run_package_tests") || callee === :run_tests
        push!(filters, filter_keyword(code))
    elseif callee === :runtests
        at = findfirst(part -> Meta.isexpr(part, :->), code.args)
        push!(filters, at === nothing ? nothing : code.args[at])
    elseif code.head === :do && last_name(code.args[1].args[1]) === :runtests
        push!(filters, code.args[2])
    else
        foreach(part -> find_filters!(filters, part), code.args)
    end
    return nothing
end

"The name that a statement assigns or gives a method, or `nothing`."
function defined_name(@nospecialize(statement))::Union{Symbol,Nothing}
    Meta.isexpr(statement, :const) && return defined_name(statement.args[1])
    Meta.isexpr(statement, :(=)) || Meta.isexpr(statement, :function) || return nothing
    target = statement.args[1]
    while target isa Expr && target.head in (:call, :where, :(::))
        target = target.args[1]
    end
    return target isa Symbol ? target : nothing
end

mentions(@nospecialize(code), name::Symbol)::Bool =
    code isa Expr ? any(part -> mentions(part, name), code.args) : code === name

"Evaluate a filter, after those statements of runtests.jl that define what it uses."
function evaluate_filter(@nospecialize(code))
    code === nothing && return nothing
    needed = Any[code]
    for statement in reverse(RUNNER.statements)
        name = defined_name(statement)
        name !== nothing && any(user -> mentions(user, name), needed) && pushfirst!(needed, statement)
    end
    names = filter(!isnothing, Any[defined_name(statement) for statement in needed])
    # `filter = filter` is a keyword of the call that runs the items.
    changes_one(part::Expr)::Bool = !allequal(part.args) && variable_of(changed_by(part)) in names
    for statement in RUNNER.statements
        any(other -> other === statement, needed) && continue
        has_part(changes_one, statement) && error("another statement changes what it uses")
    end
    return Core.eval(fresh_module(:Filter), Expr(:toplevel, needed...))
end

"Whether runtests.jl would run an item. A filter that cannot be evaluated apart from that file admits all."
function passes_filter(file::String, name::String, tags::Vector{Symbol})::Bool
    any(in(RUNNER.wanted), tags) && return true
    try
        if RUNNER.filters === nothing
            found = Any[]
            find_filters!(found, Expr(:toplevel, RUNNER.statements...))
            RUNNER.filters = Any[evaluate_filter(code) for code in found]
        end
        for admits in RUNNER.filters::Vector{Any}
            (admits === nothing || invokelatest(admits, (; filename=file, name, tags))::Bool) && return true
        end
        return isempty(RUNNER.filters::Vector{Any})
    catch err
        err isa InterruptException && rethrow()
        println(stderr, "The filter in test/runtests.jl is ignored: ", invokelatest(error_text, err))
        RUNNER.filters = Any[]
        return true
    end
end

VERBS["item-runner"] = args -> declare_runner(args[1], args[2] == "true", args[3:end])
