# Rewrites test code so that it reports each outermost call and each definition, and goes on after a failure.
# Test's macros are replaced by plain code, which also spares compiling them.

"An expression of the tests that may turn out to use the package."
struct Site
    "Its text, numbered if the file has that several times."
    label::String
    file::String
    line::Int
    code::Expr
    "The assertion around it, with `result` in its place, or `nothing`."
    assertion::Any
    "The names that it and the assertion may read."
    names::Vector{Symbol}
    "How many sites it holds, which only a whole comparison does."
    parts::Int
end

const SITES = Site[]

"How far the rewriting of a file has come."
mutable struct Cursor
    const file::String
    line::Int
    const labels::Dict{String,Int}
    "Whether it is inside code that may undo something afterwards, such as `cd(folder) do`."
    wrapped::Bool
end

Cursor(file::String, line::Int=1) = Cursor(file, line, Dict{String,Int}(), false)
Cursor(file::String, line::Int, labels::Dict{String,Int}) = Cursor(file, line, labels, false)

"Packages that check or run tests. They take long, and their calls are no workloads."
const TOOLS = (
    :Aqua, :JET, :Documenter, :ExplicitImports, :JuliaFormatter, :TestItemRunner, :ReTestItems, :SafeTestsets, :Pkg,
)
const TOOL_CALLS = (:doctest, :detect_ambiguities, :detect_unbound_args, :test_package, :report_package)

const COMPARISONS = (
    :(==), :(===), :!=, :!==, :≠, :≡, :≈, :<, :>, :<=, :>=, :≤, :≥, :isa, :in, :∈, :isequal, :isapprox,
)

const THIS_MODULE = Expr(:macrocall, GlobalRef(Base, Symbol("@__MODULE__")), nothing)

macro_name(code)::String = isexpr(code, :macrocall) ? String(something(last_name(code.args[1]), :none)) : ""

"Whether `wanted` holds of any expression in `code`."
has(wanted, code)::Bool = code isa Expr && (wanted(code) || any(part -> has(wanted, part), code.args))

is_testing(code::Expr)::Bool = startswith(macro_name(code), "@test") || macro_name(code) == "@safetestset"
is_include(code::Expr)::Bool = isexpr(code, :call, 2) && code.args[1] === :include
holds_tests(code)::Bool = has(part -> is_testing(part) || is_include(part), code)
is_method(code)::Bool = isexpr(code, :function) || isexpr(code, :(=)) && is_signature(code.args[1])
is_call(code::Expr)::Bool = code.head in (:call, :ref, :do) || code.head === :. && isexpr(code.args[end], :tuple)

function is_tool_call(code::Expr)::Bool
    callee = code.head === :call ? code.args[1] : nothing
    return last_name(callee) in TOOL_CALLS || isexpr(callee, :.) && callee.args[1] in TOOLS
end

"Add every name in `code` that may be a variable or a global."
function names_in!(found::Vector{Symbol}, code)::Vector{Symbol}
    code isa Symbol && !(code in found) && push!(found, code)
    code isa Expr || return found
    for part in (code.head === :kw ? code.args[2:end] : code.args)
        names_in!(found, part)
    end
    return found
end

names_in(code)::Vector{Symbol} = names_in!(Symbol[], code)

"The names that the closures, generators and loops in `code` bind."
function bound_in!(found::Vector{Symbol}, code)::Vector{Symbol}
    code isa Expr || return found
    code.head === :-> && names_in!(found, isexpr(code.args[1], :(::)) ? code.args[1].args[1] : code.args[1])
    heads = code.head === :for ? code.args[1:1] : code.head in (:generator, :filter) ? code.args[2:end] : ()
    for head in heads, range in (isexpr(head, :block) ? head.args : (head,))
        isexpr(range, :(=)) && names_in!(found, range.args[1])
    end
    foreach(part -> bound_in!(found, part), code.args)
    return found
end

function is_readable(name::Symbol)::Bool
    return Base.isidentifier(name) && !(name in (:end, :begin, :ccall, :cglobal, :new)) && !all(==('_'), String(name))
end

free_names(code)::Vector{Symbol} = filter!(is_readable, setdiff!(names_in(code), bound_in!(Symbol[], code)))

"Code as one line of text."
source_text(code)::String = join(split(code_text(code)), ' ')

function replaced(code, old, new)
    code === old && return new
    return code isa Expr ? Expr(code.head, Any[replaced(part, old, new) for part in code.args]...) : code
end

function without_inferred(code)
    macro_name(code) in ("@inferred", "@constinferred") && return without_inferred(code.args[end])
    code isa Expr && code.head !== :quote || return code
    return Expr(code.head, Any[without_inferred(part) for part in code.args]...)
end

"Code that evaluates `running` as a visit to a new site."
function site(cursor::Cursor, code, assertion=nothing, running=code, parts::Int=0)
    has(is_call, code) && !holds_tests(code) || return running
    text = source_text(code)
    text = length(text) > 72 ? first(text, 71) * "…" : text
    repeat = cursor.labels[text] = get(cursor.labels, text, 0) + 1
    names = union(free_names(code), setdiff(free_names(assertion), (:result,)))
    # A test's own variable of that name could not be told from the call's result.
    :result in names && (assertion = nothing)
    push!(SITES, Site(repeat > 1 ? "$text #$repeat" : text, cursor.file, cursor.line, code, assertion, names, parts))
    values = Any[Expr(:if, Expr(:isdefined, name), name, UNDEFINED) for name in names]
    return Expr(:call, leave, Expr(:call, enter, length(SITES), THIS_MODULE, values...), running)
end

"Make sites of what an assertion compares, and of the comparison, which may be the package's own."
function assertion_sites(cursor::Cursor, code, whole)
    code isa Expr || return code
    compares = isexpr(code, :call) && code.args[1] in COMPARISONS
    if !compares && !(code.head in (:&&, :||, :comparison, :<:)) && !(isexpr(code, :call, 2) && code.args[1] === :!)
        code.head in (:kw, :parameters, :...) && return code
        return site(cursor, code, :result in names_in(whole) ? nothing : replaced(whole, code, :result))
    end
    before = length(SITES)
    running = Expr(code.head, Any[assertion_sites(cursor, part, whole) for part in code.args]...)
    return compares && code === whole ? site(cursor, code, :result, running, length(SITES) - before) : running
end

"Code that goes on whatever `code` throws."
function surviving(code)::Expr
    thrown = gensym()
    return Expr(:try, Expr(:block, code), thrown, Expr(:block, Expr(:call, survive, thrown)))
end

function rewrite_test(cursor::Cursor, code::Expr)
    assertion = code.args[3]
    has(is_tool_call, assertion) && return nothing
    for option in code.args[4:end]
        isexpr(option, :(=)) && isexpr(assertion, :call) && !(option.args[1] in (:broken, :skip)) || return nothing
        assertion = Expr(:call, assertion.args..., Expr(:kw, option.args...))
    end
    return surviving(assertion_sites(cursor, assertion, assertion))
end

function rewrite_testset(cursor::Cursor, body)::Expr
    begun(code) = Expr(:block, Expr(:call, begin_testset), walk(cursor, code, false))
    scoped(code) = surviving(Expr(:let, Expr(:block), begun(code)))
    return isexpr(body, :for) ? surviving(Expr(:for, body.args[1], scoped(body.args[2]))) : scoped(body)
end

function rewrite_macro(cursor::Cursor, code::Expr, top::Bool)
    name, last = macro_name(code), code.args[end]
    code.args[2] isa LineNumberNode && (cursor.line = code.args[2].line)
    name == "@test" && return rewrite_test(cursor, code)
    name in ("@testset", "@setup_workload", "@compile_workload") && return rewrite_testset(cursor, last)
    name == "@safetestset" &&
        return Expr(:call, run_apart, QuoteNode(last), Cursor(cursor.file, cursor.line, cursor.labels, cursor.wrapped))
    # These may change what later tests see.
    name in ("@test_throws", "@test_logs", "@test_warn", "@test_nowarn", "@test_deprecated") && return surviving(last)
    name in ("@test_broken", "@test_skip", "@test_opt", "@test_call", "@run_package_tests") && return nothing
    name in ("@testitem", "@testmodule", "@testsnippet", "@testsetup") && return nothing
    name == "@eval" && return code
    holds_tests(last) && return Expr(:macrocall, code.args[1:(end - 1)]..., walk(cursor, last, top))
    return is_definition(code, top) ? noted(code, code) : code
end

"Whether a statement defines something global. `top` is false in a local scope."
function is_definition(code, top::Bool)::Bool
    code isa Expr || return false
    code.head === :macrocall && return macro_name(code) == "@enum" || is_definition(code.args[end], top)
    is_method(code) && return !holds_tests(code) && (top || !(callee_of(code) isa Symbol))
    return code.head in (:struct, :abstract, :primitive, :macro, :const, :export)
end

noted(running, code::Expr)::Expr =
    Expr(:block, running, Expr(:call, note_definition, THIS_MODULE, QuoteNode(copy(code))))

"One statement for each module that is imported, without the tools and those that the environment lacks."
function single_imports(code::Expr)::Vector{Expr}
    singles = Expr[Expr(code.head, path) for path in code.args]
    return filter!(singles) do single
        roots = imports!(Symbol[], single, false)
        all(name -> !(name in TOOLS) && Base.identify_package(String(name)) !== nothing, roots)
    end
end

"Whether code is a way of saying that the tests which follow must not run."
is_guard(code::Expr)::Bool = code.head === :call && code.args[1] in (:error, :throw) || macro_name(code) == "@assert"

"Rewrite a statement, or an expression whose value is used. `top` is true in the global scope."
function walk(cursor::Cursor, code, top::Bool)
    code isa LineNumberNode && (cursor.line = code.line)
    code isa Expr || return code
    outer = cursor.wrapped
    plain = code.head in (:block, :toplevel, :if, :elseif, :&&, :||) || is_include(code) || is_testing(code)
    cursor.wrapped = outer || !plain
    rewritten = rewrite(cursor, code, top)
    cursor.wrapped = outer
    return rewritten
end

function rewrite(cursor::Cursor, code::Expr, top::Bool)
    head, args = code.head, code.args
    inside(first::Int, top::Bool) =
        Expr(head, args[1:(first - 1)]..., Any[walk(cursor, part, top) for part in args[first:end]]...)
    head in (:using, :import) && return Expr(:block, Any[noted(single, single) for single in single_imports(code)]...)
    head === :macrocall && return rewrite_macro(cursor, code, top)
    is_definition(code, top) && return noted(head === :const ? inside(1, false) : code, code)
    is_include(code) && return Expr(:call, include_tests, THIS_MODULE, args[2], cursor.wrapped)
    head === :call && last_name(args[1]) === :exit && return Expr(:call, end_pass)
    is_tool_call(code) && return nothing
    # A function without tests is part of whichever call uses it.
    (is_method(code) || head === :->) && return holds_tests(code) ? inside(2, false) : code
    if head === :(=) && !isexpr(args[1], :ref)
        by_macro = isexpr(args[2], :macrocall) && !holds_tests(args[2])
        return by_macro ? Expr(head, args[1], site(cursor, args[2])) : inside(2, false)
    end
    head in (:block, :toplevel, :if, :elseif, :&&, :||) && return inside(1, top)
    head in (:let, :try, :while, :return, :local, :global, :vect) && return inside(1, false)
    head in (:+=, :-=, :*=, :/=) && return inside(2, false)
    if head === :for
        assigns = has(part -> part.head in (:(=), :+=, :-=, :*=) && !isexpr(part.args[1], :ref), args[2])
        stands_alone = !assigns && !holds_tests(code) && !has(part -> isexpr(part, :macrocall), code)
        return stands_alone ? site(cursor, code) : inside(2, false)
    end
    head !== :quote && holds_tests(code) &&
        return Expr(head, Any[holds_tests(part) ? walk(cursor, part, false) : part for part in args]...)
    computes = head in (:call, :ref, :., :do, :(=), :comprehension, :typed_comprehension, :string)
    return computes ? site(cursor, code) : code
end
