"The module of each source file, which its scenarios share."
const SOURCES = Dict{String,Module}()

function source_module(path::String)::Module
    return get!(SOURCES, path) do
        scope = fresh_module(:Scenarios)
        include_script(scope, path)
        scope
    end
end

struct Verifier
    verify::Any
end

function (verifier::Verifier)(@nospecialize(state), @nospecialize(result))::Nothing
    answer = as_user(verifier.verify, state, result)
    answer === true && return nothing
    throw(Problem("wrong_answer", "verify returned $(repr(answer; context=:limit => true)), not true"))
end

function parse_parameters(toml::String)::Dict{String,Any}
    isempty(toml) && return Dict{String,Any}()
    return invokelatest(stdlib("TOML", "fa267f1f-6049-4f14-aa54-33bafae1ed76").parse, toml)
end

function make_scenario(source::String, factory::String, parameters::String)::Case
    make = source_module(source)
    for part in split(factory, '.')
        make isa Module && defines(make, Symbol(part)) ||
            throw(Problem("threw", "$(basename(source)) does not define the factory $factory", source, 1))
        make = latest(make, Symbol(part))
    end
    parts = invokelatest(as_user, make, parse_parameters(parameters))
    parts isa NamedTuple || throw(Problem("threw", "$factory must return a named tuple, not a $(typeof(parts))", source, 1))
    for required in (:prepare, :operation, :verify)
        isdefined(parts, required) || throw(Problem("threw", "the result of $factory has no `$required`", source, 1))
    end
    if isdefined(parts, :availability)
        available, reason = invokelatest(as_user, getfield(parts, :availability))
        available || throw(Problem("unavailable", string(reason)))
    end
    return Case(
        getfield(parts, :prepare), getfield(parts, :operation), Verifier(getfield(parts, :verify)),
        field(parts, :synchronize, nothing), field(parts, :cleanup, nothing),
    )
end

"A scenario that is declared and has not run."
struct Scenario <: Function
    source::String
    factory::String
    parameters::String
end

(scenario::Scenario)()::Case = make_scenario(scenario.source, scenario.factory, scenario.parameters)

precompile(Tuple{Scenario})

function declare_scenario(id::String, source::String, factory::String, parameters::String, requirements::Vector{String})::Reply
    for name in requirements
        Base.identify_package(name) === nothing && throw(Problem("unavailable", "it requires $name, which its environment lacks"))
    end
    source_module(source)
    WORKLOADS[id] = Scenario(source, factory, parameters)
    return Reply()
end

VERBS["scenario"] = args -> declare_scenario(args[1], args[2], args[3], args[4], args[5:end])
