
# Writes a call on trial as the source of a scenario, with its inputs spelt out and the test's assertion as its check.

const LONGEST_INPUT = 2000

function substituted(@nospecialize(code), values::Dict{Symbol,Any})
    code isa Symbol && return get(values, code, code)
    code isa Expr || return code
    # The name of a keyword is no variable.
    parts = Any[code.head === :kw && i == 1 ? part : substituted(part, values) for (i, part) in enumerate(code.args)]
    return Expr(code.head, parts...)
end

fields_text(names::Vector{Symbol})::String = isempty(names) ? "_" : "(; $(join(names, ", ")))"

function factory_text(replay::Replay, name::String)::String
    recording = replay.recording
    values = variables_and_inputs(replay)[1]
    # A type is written where it is used, so that the compiler knows it.
    in_place, bound, lines = Dict{Symbol,Any}(), Symbol[], String[]
    for (variable, value) in zip(recording.variables, values)
        text = repr(value; context=:module => replay.scope)
        length(text) <= LONGEST_INPUT || error("its input $variable is too long to write out")
        if value isa Type
            in_place[variable] = Meta.parse(text)
        else
            push!(bound, variable)
            push!(lines, "$variable = $text")
        end
    end
    written(code) = substituted(code, in_place)
    inputs = Dict{Symbol,Any}()
    for (i, code) in enumerate(recording.inputs)
        code isa Symbol && (inputs[input_name(i)] = code; continue)
        push!(bound, input_name(i))
        push!(lines, "$(input_name(i)) = $(code_text(written(code)))")
    end
    call = Meta.isexpr(recording.operation, :let) ? recording.operation.args[2] : recording.operation
    operation, assertion = written(substituted(call, inputs)), written(recording.assertion)
    used(code) = fields_text(filter(variable -> mentions(code, variable), bound))
    body = join(push!(lines, "return " * fields_text(bound)), "\n        ")
    prepare = isempty(bound) ? "() -> nothing" : "function ()\n        $body\n    end"
    return """
        $name(::AbstractDict) = (
            prepare = $prepare,
            operation = ($(used(operation)),) -> $(code_text(operation)),
            verify = ($(used(assertion)), result) -> $(code_text(assertion)),
        )
        """
end

"Reply with a call's imports, its other definitions and its factory, once they are seen to work on their own."
function write_out(file::String, name::String)::Reply
    replay = replay_on_trial(file)
    imports, definitions = Any[], Any[]
    for (_, code) in replay.recording.definitions
        push!(code.head in (:using, :import) ? imports : definitions, code_text(code))
    end
    factory, scope = factory_text(replay, name), fresh_module(:Written)
    include_string(scope, join(vcat(imports, definitions, factory), "\n"))
    case = invokelatest(latest(scope, Symbol(name)), Dict{String,Any}())
    # A check that holds only for some random input, or only the first time, is of no use.
    for _ in 1:5
        state = invokelatest(case.prepare)
        invokelatest(case.verify, state, invokelatest(case.operation, state)) === true || error("its check fails")
    end
    is_extra(id::Base.PkgId)::Bool = id != SUBJECT.id && !isdir(joinpath(Sys.STDLIB, id.name))
    packages = Any[id.name for id in replay.recording.packages if is_extra(id)]
    return Reply("imports" => imports, "definitions" => definitions, "factory" => factory, "packages" => packages)
end

VERBS["write-out"] = args -> as_replay(() -> write_out(args[1], args[2]))
