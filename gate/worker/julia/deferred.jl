# `@benchmarkable` defines a function on the spot, which every worker would have
# to lower and then compile. Here the arguments are evaluated on the spot, as
# ever, and the definition waits until the benchmark runs. One that names
# nothing of the script's own is also compiled into the image.

"Stands in for a benchmark's sampling function until that is needed."
mutable struct Deferred
    "BenchmarkTools' `generate_benchmark_definition`, and the arguments it was to get."
    const generate::Any
    const arguments::Vector{Any}
    samplefunc::Any
end

# Positions in `arguments`.
const SCOPE, QUOTED_NAMES, QUOTED_VALUES, CODE, PARAMS = 1, 4, 5, 6:8, 9

function defer(@nospecialize(generate), @nospecialize(arguments...))
    tools = parentmodule(generate)
    is_known(tools) || return generate(arguments...)
    return tools.Benchmark(Deferred(generate, Any[arguments...], nothing), arguments[QUOTED_VALUES], arguments[PARAMS])
end

function defer_definition!(@nospecialize(code))
    code isa Expr || return code
    if Meta.isexpr(code, :call, 1 + PARAMS) && last_name(code.args[1]) === :generate_benchmark_definition
        pushfirst!(code.args, defer)
    else
        rewrite_parts!(defer_definition!, code)
    end
    return code
end

"The line that made each benchmark, and how many were made before it."
const ORIGINS = IdDict{Any,Tuple{LineNumberNode,Int}}()

function made_at(origin::LineNumberNode, @nospecialize(benchmark))
    ORIGINS[benchmark] = (origin, length(ORIGINS))
    return benchmark
end

macro deferred(benchmarkable::Expr)
    expansion = macroexpand(__module__, benchmarkable; recursive=false)
    definition = something(chairmark_definition(__module__, expansion), defer_definition!(expansion))
    return esc(Expr(:call, made_at, QuoteNode(__source__), definition))
end

"What a definition is made of: its text, and the globals that it names."
struct Recipe
    text::IOBuffer
    globals::Vector{Any}
    needs::Set{Base.PkgId}
end

const MODULE_BOUND = (:global, :module, Symbol("@__MODULE__"), Symbol("@eval"), Symbol("@isdefined"))

"Add a name to the recipe, and say whether it would mean the same in another module."
function name_portable!(recipe::Recipe, name::Symbol, scope::Module)::Bool
    name in MODULE_BOUND && return false
    write(recipe.text, String(name), ' ')
    isdefined(scope, name) || return true
    isconst(scope, name) || return false
    value = getglobal(scope, name)
    Base.isexported(Base, name) && isdefined(Base, name) && getglobal(Base, name) === value && return true
    # Another package's macro may expand to names that cannot be seen here.
    startswith(String(name), '@') && return false
    push!(recipe.globals, name, value)
    return portable!(recipe.needs, value)
end

function code_portable!(recipe::Recipe, @nospecialize(code), scope::Module, quoted::Vector{Symbol})::Bool
    if code isa Symbol
        # Interpolated values have generated names, which differ from worker to worker.
        position = findfirst(==(code), quoted)
        position === nothing && return name_portable!(recipe, code, scope)
        write(recipe.text, '$', position)
    elseif code isa Expr
        code.head in MODULE_BOUND && return false
        write(recipe.text, '(', String(code.head), ' ')
        for part in code.args
            code_portable!(recipe, part, scope, quoted) || return false
        end
        write(recipe.text, ')')
    elseif code isa QuoteNode && code.value isa Symbol
        write(recipe.text, ':', String(code.value::Symbol), ' ')
    elseif code isa LineNumberNode
        write(recipe.text, '#', code.line)
    elseif code isa String
        write(recipe.text, '"', sizeof(code), code)
    elseif code isa Union{Bool,Char,Float32,Float64,Base.BitInteger}
        write(recipe.text, String(nameof(typeof(code))), code)
    else
        return code === nothing
    end
    return true
end

"The definition's recipe, or `nothing` if it can be evaluated only where it stands."
function recipe_of(deferred::Deferred)::Union{Recipe,Nothing}
    recipe, arguments = Recipe(IOBuffer(), Any[], Set{Base.PkgId}()), deferred.arguments
    for code in arguments[CODE]
        code_portable!(recipe, code, arguments[SCOPE]::Module, arguments[QUOTED_NAMES]::Vector{Symbol}) || return nothing
        write(recipe.text, ';')
    end
    return recipe
end

"The definitions that this worker has used, and those that its image brought."
const DEFINED = Tuple{Deferred,Any}[]
const COMPILED = Ref(Definitions())

identical(a::Vector{Any}, b::Vector{Any})::Bool = length(a) == length(b) && all(i -> a[i] === b[i], eachindex(a))

"Benchmarks that differ only in their interpolated values share one function, as they do in the image."
function define(deferred::Deferred)
    recipe = recipe_of(deferred)
    text = recipe === nothing ? "" : String(take!(recipe.text))
    compiled = get(COMPILED[], text, nothing)
    compiled !== nothing && identical(compiled[1], recipe.globals) && return compiled[2]
    made = getfield(deferred.generate(deferred.arguments...), :samplefunc)
    recipe === nothing || (COMPILED[][text] = (recipe.globals, made))
    return made
end

function samplefunc(deferred::Deferred)
    deferred.samplefunc === nothing && (deferred.samplefunc = invokelatest(define, deferred))
    return deferred.samplefunc
end

# The script itself may run or tune a benchmark.
(deferred::Deferred)(arguments...) = invokelatest(samplefunc(deferred), arguments...)

function renamed(@nospecialize(code), quoted::Vector{Symbol})
    code isa Expr && return Expr(code.head, Any[renamed(part, quoted) for part in code.args]...)
    position = code isa Symbol ? findfirst(==(code), quoted) : nothing
    return position === nothing ? code : Symbol("#quoted#", position)
end

"Plain data from which an image can make the definitions that were used here."
function portable_definitions!(needs::Set{Base.PkgId})::Vector{Any}
    definitions = Any[]
    for (deferred, call) in DEFINED
        recipe = recipe_of(deferred)
        recipe !== nothing && portable!(recipe.needs, call) && portable!(recipe.needs, deferred.generate) || continue
        union!(needs, recipe.needs)
        # A generated name from this process could collide with one that the image's generates.
        quoted = deferred.arguments[QUOTED_NAMES]::Vector{Symbol}
        arguments = copy(deferred.arguments)
        arguments[QUOTED_NAMES] = Symbol[renamed(name, quoted) for name in quoted]
        for i in CODE
            arguments[i] = renamed(arguments[i], quoted)
        end
        arguments[SCOPE], arguments[QUOTED_VALUES] = nothing, ()
        push!(definitions, Any[String(take!(recipe.text)), recipe.globals, deferred.generate, arguments, call])
    end
    return definitions
end

function compile_definitions(image::Module, definitions::Vector{Any})::Definitions
    compiled = Definitions()
    for (text, globals, generate, arguments, call) in definitions
        if !haskey(compiled, text)
            scope = arguments[SCOPE] = Core.eval(image, :(module $(gensym()) end))
            for i in 1:2:length(globals)
                Core.eval(scope, :(const $(globals[i]) = $(QuoteNode(globals[i + 1]))))
            end
            compiled[text] = (globals, getfield(invokelatest(generate, arguments...), :samplefunc))
        end
        invokelatest(precompile, Tuple{typeof(compiled[text][2]),call.parameters...})
    end
    return compiled
end
