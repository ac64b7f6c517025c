"Finds assertions and benchmarks by parsing. Nothing that it reads is evaluated."
module Scan

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..last_name

const ASSERTIONS = Symbol[Symbol("@test"), Symbol("@test_throws"), Symbol("@check")]
const GROUPS = Symbol[Symbol("@testset"), Symbol("@testitem")]

"Drop the block that the parser puts around a closure's one expression."
function unwrap!(@nospecialize(code))
    code isa Expr || return code
    code.head === :-> && Meta.isexpr(code.args[2], :block, 1) && (code.args[2] = code.args[2].args[1])
    for i in 1:length(code.args)
        unwrap!(code.args[i])
    end
    return code
end

text_of(@nospecialize(code))::String =
    code isa Expr ? replace(string(unwrap!(Base.remove_linenums!(copy(code)))), r"#= .*? =# " => "") : repr(code)

is_call(@nospecialize(code))::Bool = code isa Expr && code.head === :call
is_operation(@nospecialize(code))::Bool = is_call(code) && !(code.args[1] isa Symbol && Base.isoperator(code.args[1]))

"The call that an assertion is about, and the assertion with `result` in its place."
function split_assertion(@nospecialize(claim))::Vector{Any}
    # In `f(x) == y` and in `issorted(f(x))`, the work is `f(x)`.
    judges = is_call(claim) && (!is_operation(claim) || startswith(string(claim.args[1]), "is"))
    for i in 2:(judges ? length(claim.args) : 0)
        is_operation(claim.args[i]) || continue
        check = copy(claim)
        check.args[i] = :result
        return Any[claim.args[i], check]
    end
    return is_operation(claim) ? Any[claim, :(result === true)] : Any[nothing, nothing]
end

function assertion(form::Symbol, code::Expr, context::Vector{Any})::Reply
    throws = form === Symbol("@test_throws")
    operation, check = throws ? Any[code.args[end], nothing] : split_assertion(code.args[3])
    found = Reply()
    found["line"], found["context"], found["oracle"] = code.args[2].line, context, text_of(code)
    found["operation"] = operation === nothing ? "" : text_of(operation)
    # Options such as `atol` belong to the macro, so its claim alone would be a different one.
    found["check"] = check === nothing || length(code.args) > 3 ? "" : text_of(check)
    return found
end

"The name that `SUITE[\"a\"][\"b\"]` gives a benchmark, with computed keys as they are written."
function key_path(@nospecialize(target))::String
    Meta.isexpr(target, :ref) || return target === :SUITE ? "" : string(target)
    path = key_path(target.args[1])
    for i in 2:length(target.args)
        key = target.args[i]
        path = string(path, isempty(path) ? "" : "/", key isa String ? key : key isa Symbol ? "\$$key" : text_of(key))
    end
    return path
end

form_of(@nospecialize(code)) = code isa Expr && code.head === :macrocall ? last_name(code.args[1]) : nothing

function scan!(found::Reply, @nospecialize(code), context::Vector{Any})::Nothing
    code isa Expr && code.head !== :quote || return nothing
    (code.head === :error || code.head === :incomplete) && (found["broken"] = true)
    form = form_of(code)
    if form in ASSERTIONS && length(code.args) > 2 && code.args[2] isa LineNumberNode
        push!(found["assertions"], assertion(form, code, context))
    elseif code.head === :(=) && form_of(code.args[2]) === Symbol("@benchmarkable")
        benchmark = Reply()
        benchmark["name"], benchmark["line"] = key_path(code.args[1]), code.args[2].args[2].line
        push!(found["benchmarks"], benchmark)
    elseif is_call(code) && last_name(code.args[1]) === :FeatureSpec
        for name in code.args
            name isa QuoteNode && push!(found["features"], string(name.value))
        end
    elseif form in GROUPS && length(code.args) > 3
        context = push!(copy(context), code.args[3] isa String ? code.args[3] : text_of(code.args[3]))
    end
    for i in 1:length(code.args)
        scan!(found, code.args[i], context)
    end
    return nothing
end

function scan(path::String)::Reply
    found = Reply()
    found["assertions"], found["benchmarks"], found["features"] = Any[], Any[], Any[]
    scan!(found, Meta.parseall(read(path, String)), Any[])
    return found
end

VERBS["scan"] = args -> scan(args[1])

end
nothing
