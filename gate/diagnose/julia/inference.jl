"Finds type instability in the user's code, from what Julia itself infers."
module Inference

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..Analysis
import ..Analysis: is_own, finding

"Bounds the search, which follows calls."
const MOST_METHODS = 300

"The file and line of a statement and of the calls that it was inlined into, innermost first."
function lines_of(code::Core.CodeInfo, method::Method, at::Int)::Vector{Any}
    lines = Any[]
    @static if hasfield(Core.CodeInfo, :debuginfo)
        for line in Base.IRShow.buildLineInfoNode(code.debuginfo, method, at)
            pushfirst!(lines, line)
        end
    else
        index = code.codelocs[at]
        while index > 0
            push!(lines, code.linetable[index])
            index = code.linetable[index].inlined_at
        end
    end
    return lines
end

"The user's innermost line of a statement, unless that is only logging."
function own_line(code::Core.CodeInfo, method::Method, at::Int)
    for line in lines_of(code, method, at)
        is_own(line.file) && return line
        endswith(String(line.file), "logging.jl") && break
    end
    return nothing
end

"Whether a statement runs straight into a `throw`, where speed does not matter."
function is_doomed(code::Core.CodeInfo, at::Int)::Bool
    for i in at:length(code.code)
        statement = code.code[i]
        statement isa Core.ReturnNode && return !isdefined(statement, :val)
        (statement isa Core.GotoNode || statement isa Core.GotoIfNot) && break
    end
    return false
end

"The value that an argument is known to have, or `nothing`."
function constant(code::Core.CodeInfo, @nospecialize(argument))
    argument isa GlobalRef && return isconst(argument.mod, argument.name) ? getglobal(argument.mod, argument.name) : nothing
    argument isa QuoteNode && return argument.value
    argument isa Core.SSAValue || return argument isa Function ? argument : nothing
    known = code.ssavaluetypes[argument.id]
    return known isa Core.Const ? known.val : nothing
end

function is_untyped_global(@nospecialize(value))::Bool
    return value isa GlobalRef && isdefined(value.mod, value.name) && !isconst(value.mod, value.name) &&
        Core.get_binding_type(value.mod, value.name) === Any
end

"A small union of concrete types costs a branch, and no dispatch."
function is_stable(@nospecialize(type))::Bool
    type isa Union && return is_stable(type.a) && is_stable(type.b)
    return type === Union{} || isconcretetype(type) || type <: Type
end

"Whether a library's method can call back into the user's code."
function mentions_own(@nospecialize(type))::Bool
    type isa DataType || return false
    Analysis.is_own_module(type.name.module) && return true
    for i in 1:length(type.parameters)
        mentions_own(type.parameters[i]) && return true
    end
    return false
end

"The rule that a statement breaks and a message, or `nothing`."
function fault_in(code::Core.CodeInfo, @nospecialize(statement))
    for value in (statement isa Expr ? statement.args : Any[statement])
        is_untyped_global(value) && return Any["inference.untyped_global", string(value.name, " has no fixed type")]
    end
    statement isa Expr || return nothing
    if statement.head === :new && constant(code, statement.args[1]) === Core.Box
        return Any["inference.boxed_capture", "a captured variable is boxed"]
    end
    statement.head === :call || return nothing
    callee = constant(code, statement.args[1])
    callee isa Core.Builtin && return nothing
    name = callee isa Function || callee isa DataType ? String(nameof(callee)) : "a function of unknown type"
    return Any["inference.runtime_dispatch", string("the call of ", name, " is dispatched at run time")]
end

function inspect!(found::Vector{Any}, pending::Vector{Any}, code::Core.CodeInfo, method::Method)::Nothing
    for at in 1:length(code.code)
        statement = code.code[at]
        if statement isa Expr && statement.head === :invoke
            callee = statement.args[1] isa Core.CodeInstance ? statement.args[1].def : statement.args[1]
            callee isa Core.MethodInstance && (is_own(callee.def.file) || mentions_own(callee.specTypes)) &&
                !is_doomed(code, at) && push!(pending, callee.specTypes)
        end
        fault = fault_in(code, statement)
        line = fault === nothing || is_doomed(code, at) ? nothing : own_line(code, method, at)
        line === nothing || push!(found, finding(fault[1], fault[2], line.file, line.line))
    end
    return nothing
end

function inspect(id::String)::Reply
    found, pending, seen = Any[], Analysis.signatures(id), IdDict{Any,Any}()
    while !isempty(pending) && length(seen) < MOST_METHODS
        signature = popfirst!(pending)
        haskey(seen, signature) && continue
        seen[signature] = nothing
        typed = Base.code_typed_by_type(signature; debuginfo=:source)
        length(typed) == 1 && typed[1].first isa Core.CodeInfo || continue
        method, result = which(signature), typed[1].second
        inspect!(found, pending, typed[1].first, method)
        if is_own(method.file) && Base.isdispatchtuple(signature) && !is_stable(result)
            name = startswith(String(method.name), '#') ? "the operation" : String(method.name)
            push!(found, finding("inference.unstable_return", string(name, " is inferred to return ", result), method.file, method.line))
        end
    end
    return Analysis.reply("findings", found, "methods", length(seen), "partial", !isempty(pending))
end

VERBS["inference"] = args -> inspect(args[1])

end
nothing
