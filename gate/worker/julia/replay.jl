# A call that was recorded from the package's tests, made ready to run again without them.

include("effects.jl")
include("grow.jl")

"A statement of the tests, and the names of the modules below `Main` in which it stood."
const Statement = Tuple{Vector{Symbol},Expr}

"All that a recorded call needs. It holds plain data and code, so that any side can read it."
struct Recording
    scope::Vector{Symbol}
    packages::Vector{Base.PkgId}
    "The imports, types and helpers that it uses."
    definitions::Vector{Statement}
    "The test's variables, and their values as they were serialised before the call."
    variables::Vector{Symbol}
    values::Vector{UInt8}
    "Code for each of the call's inputs, in terms of the variables."
    inputs::Vector{Any}
    "The call, which names its inputs by [`input_name`](@ref)."
    operation::Expr
    "The test's assertion, in terms of the variables and `result`, or `nothing`."
    assertion::Any
end

input_name(position::Int)::Symbol = Symbol("input_", position)

function scope_at(path::Vector{Symbol})::Module
    scope = Main
    for name in path
        defines(scope, name) || Core.eval(scope, :(module $name end))
        scope = latest(scope, name)::Module
    end
    return scope
end

"The folder in which tests run, and from which they name their files."
function tests_folder()::String
    folder = as_input(joinpath(pkgdir(load_subject())::String, "test"))
    return isdir(folder) ? folder : pwd()
end

function read_recording(file::String)::Recording
    recording = Serialization.deserialize(IOBuffer(read(file)))::Recording
    load_subject()
    for id in recording.packages
        Base.locate_package(id) === nothing || Base.require(id)
    end
    return recording
end

"The definitions that this worker has evaluated, which calls may share."
const REPLAYED = Statement[]

function replay_definitions(recording::Recording)::Nothing
    for definition in recording.definitions
        definition in REPLAYED && continue
        push!(REPLAYED, definition)
        try
            Core.eval(scope_at(definition[1]), copy(definition[2]))
        catch err
            # It may name what only another side has. If the call needs it, the call fails.
            err isa InterruptException && rethrow()
        end
    end
    return nothing
end

"Evaluate code with variables bound. It is interpreted, unless it makes closures."
function evaluate_with(scope::Module, names::Vector{Symbol}, values::Vector{Any}, @nospecialize(code))
    bindings = Expr(:block, Any[Expr(:(=), names[i], QuoteNode(values[i])) for i in eachindex(names)]...)
    return Core.eval(scope, Expr(:let, bindings, code isa Expr ? copy(code) : code))
end

"A recording in this worker."
struct Replay
    recording::Recording
    scope::Module
    "Takes the inputs, and returns the call as a function of no arguments."
    bind::Any
end

function Replay(recording::Recording)
    cd(tests_folder())
    replay_definitions(recording)
    scope = scope_at(recording.scope)
    # A closure, unlike a tuple, lets the compiler know an input that is a type.
    parameters = Expr(:tuple, Any[input_name(i) for i in eachindex(recording.inputs)]...)
    call = Expr(:->, Expr(:tuple), copy(recording.operation))
    return Replay(recording, scope, Core.eval(scope, Expr(:->, parameters, call)))
end

"New values of the test's variables, and the inputs that are made from them."
function variables_and_inputs(replay::Replay)::Tuple{Vector{Any},Vector{Any}}
    recording = replay.recording
    values = invokelatest(Serialization.deserialize, IOBuffer(recording.values))::Vector{Any}
    # Every side and worker draws the same random inputs.
    Random.seed!(1)
    return values, evaluate_with(replay.scope, recording.variables, values, Expr(:ref, Any, recording.inputs...))
end

"Makes the state of one evaluation, which is the call itself."
struct Preparer <: Function
    bind::Any
    inputs::Vector{Any}
    "The one state of a call that leaves its inputs alone, or `nothing`."
    shared::Any
end

(prepare::Preparer)() = prepare.shared === nothing ? prepare.bind(deepcopy(prepare.inputs)...) : prepare.shared

make_call(call::F) where {F} = call()

unchecked(@nospecialize(state), @nospecialize(result))::Nothing = nothing

function replay_case(replay::Replay, inputs::Vector{Any}, mutates::Bool)::Case
    shared = mutates ? nothing : invokelatest(replay.bind, inputs...)
    return Case(Preparer(replay.bind, inputs, shared), make_call, unchecked, nothing, nothing)
end

"Run `f`, and blame whatever it throws on the recording, since any of the user's code may run."
function as_replay(@nospecialize(f))
    try
        return f()
    catch err
        err isa Union{InterruptException,Problem} && rethrow()
        throw(Problem("unavailable", "replaying it threw " * invokelatest(error_text, err)))
    end
end

"Whether the worker does nothing but measure. A scout must still save its image, and a profiler its samples."
const MEASURING = Ref(false)

"Declare a call with inputs of that length, where 0 is the test's own."
function declare_derived(id::String, file::String, size::Int, mutates::Bool)::Reply
    recording = as_replay(() -> read_recording(file))
    WORKLOADS[id] = () -> as_replay() do
        MEASURING[] && refuse_effects(false)
        replay = Replay(recording)
        replay_case(replay, invokelatest(grown, variables_and_inputs(replay)[2], size), mutates)
    end
    return Reply()
end

VERBS["only-measure"] = _ -> (MEASURING[] = true; Reply())
VERBS["derived"] = args -> declare_derived(args[1], args[2], parse(Int, args[3]), args[4] == "true")

# A worker reads its recordings before it has an image.
let example = Recording([:a], [IMAGE], [([:a], :(f(1)))], [:a], [0x01], Any["a", 1.0], :(f(a.b)), nothing)
    unpacked(packed(Any[example]))
end
precompile(read_recording, (String,))
precompile(Replay, (Recording,))
precompile(variables_and_inputs, (Replay,))
precompile(replay_case, (Replay, Vector{Any}, Bool))
precompile(refuse_effects, (Bool,))
precompile(Tuple{Preparer})
