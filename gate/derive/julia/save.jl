# Turns a visit into a recording: the call apart from its inputs, and the definitions that they need.

"A global definition that the tests have made."
struct Definition
    scope::Module
    code::Expr
    "The names that it defines, and all that it mentions."
    defined::Vector{Symbol}
    mentioned::Vector{Symbol}
    "For a method, the names in its signature."
    signature::Vector{Symbol}
end

const DEFINITIONS = Definition[]

"The first name in a signature or in the head of a type, or what stands in its place."
function callee_of(code)
    wrappers = (:function, :macro, :(=), :const, :where, :call, :curly, :<:, :abstract, :primitive)
    while code isa Expr && code.head in wrappers || isexpr(code, :(::), 2) && isexpr(code.args[1], :call)
        code = code.args[1]
    end
    return code
end

function note_definition(scope::Module, code::Expr)::Nothing
    core = code
    while isexpr(core, :macrocall) && macro_name(core) != "@enum"
        core = core.args[end]
    end
    name = callee_of(isexpr(core, :struct) ? core.args[2] : core)
    defined = macro_name(core) == "@enum" ? names_in(core) : name isa Symbol ? [name] : Symbol[]
    isexpr(core, :macro) && (defined = [Symbol("@", name)])
    filter!(known -> known.scope !== scope || known.code != code, DEFINITIONS)
    signature = is_method(core) ? names_in(core.args[1]) : Symbol[]
    push!(DEFINITIONS, Definition(scope, code, defined, names_in(code), signature))
    return nothing
end

is_import(definition::Definition)::Bool = definition.code.head in (:using, :import, :export)

occurs(bytes::AbstractVector{UInt8}, saved::Vector{UInt8})::Bool = findfirst(bytes, saved) !== nothing

"Whether serialised values name a package, which they do by its UUID."
names_package(saved::Vector{UInt8}, id::Base.PkgId)::Bool =
    id.uuid !== nothing && occurs(collect(reinterpret(UInt8, [id.uuid.value])), saved)

"The definitions that are needed for those names, to which the names that they use are added."
function definitions_for!(needed::Vector{Symbol}, scope::Module, saved::Vector{UInt8})::Vector{Definition}
    own = Symbol[name for d in DEFINITIONS if isempty(d.signature) for name in d.defined]
    for d in DEFINITIONS, name in d.defined
        occurs(codeunits(String(name)), saved) && union!(needed, (name,))
    end
    function is_needed(d::Definition)::Bool
        any(in(needed), d.defined) && return true
        # The package may call a method that the tests add, for their own types or for any.
        types = intersect(d.signature, own)
        return isempty(types) ? isempty(d.defined) && !isempty(d.signature) : any(in(needed), types)
    end
    chosen = Definition[]
    while true
        more = filter(d -> !is_import(d) && is_needed(d), DEFINITIONS)
        length(more) == length(chosen) && break
        chosen = more
        foreach(d -> union!(needed, d.mentioned), chosen)
    end
    scopes = push!(Module[d.scope for d in chosen], scope)
    return filter(d -> is_import(d) ? d.scope in scopes : any(c -> c === d, chosen), DEFINITIONS)
end

"The statements of an import that give a needed name. Each name has its own, since a side may lack one."
function needed_imports(code::Expr, needed::Vector{Symbol})::Vector{Expr}
    path = code.args[1]
    if isexpr(path, :(:))
        wanted = filter(name -> name.args[end] in needed, path.args[2:end])
        return Expr[Expr(code.head, Expr(:(:), path.args[1], name)) for name in wanted]
    end
    roots = imports!(Symbol[], code, false)
    (isempty(roots) || path.args[end] in needed) && return [code]
    package = Base.root_module(Base.identify_package(String(roots[1])))
    return code.head === :using && (length(path.args) > 1 || any(in(needed), names(package))) ? [code] : Expr[]
end

"Whether a value is or has the type of something that the package or the tests define."
function is_involved(value)::Bool
    needs = Set{Base.PkgId}()
    return !portable!(needs, value isa Union{Module,Type} ? value : typeof(value)) || SUBJECT.id in needs
end

"Takes out of a call the inputs, which are made before it is timed."
struct Splitter
    "The value of each name that is defined, and the names of the test's variables."
    values::Dict{Symbol,Any}
    variables::Vector{Symbol}
    inputs::Vector{Any}
end

function as_input!(splitter::Splitter, code)::Symbol
    known = code isa Symbol ? findfirst(input -> input === code, splitter.inputs) : nothing
    return input_name(known === nothing ? length(push!(splitter.inputs, code)) : known)
end

"Whether code makes data without the package's help. A literal counts, or the compiler might fold the call away."
function is_input(splitter::Splitter, code)::Bool
    code isa Expr || return code isa Union{Number,String,Char} && !(code isa Bool)
    code.head in (:kw, :parameters, :..., :(=), :->, :curly, :generator, :block) && return false
    has(part -> isexpr(part, :macrocall) && !endswith(macro_name(part), "_str"), code) && return false
    any(in((:end, :begin)), names_in(code)) && return false
    return !any(name -> is_involved(get(splitter.values, name, nothing)), free_names(code))
end

function split!(splitter::Splitter, code)
    is_input(splitter, code) && return as_input!(splitter, code)
    return code isa Expr ? split_parts!(splitter, code) : code
end

function split_parts!(splitter::Splitter, code::Expr)::Expr
    # The positions of the parts that are evaluated once, where the call stands.
    last = length(code.args)
    positions = code.head in (:call, :kw, :(=), :generator, :typed_vcat) ? (2:last) :
        code.head in (:parameters, :..., :tuple, :vect, :ref, :comprehension) ? (1:last) :
        code.head in (:do, :for) ? (1:1) : (1:0)
    # A literal power is compiled for its exponent.
    code.head === :call && code.args[1] === :^ && (positions = 2:2)
    parts = copy(code.args)
    if code.head === :. && isexpr(parts[end], :tuple) || code.head === :do
        at = code.head === :do ? 1 : last
        parts[at] = split_parts!(splitter, parts[at])
    else
        foreach(i -> parts[i] = split!(splitter, parts[i]), positions)
    end
    return Expr(code.head, parts...)
end

"A call in terms of its inputs, among which are the variables that it still names."
function operation_of!(splitter::Splitter, code::Expr)::Expr
    operation = split_parts!(splitter, without_lines(code))
    remaining = filter(in(splitter.variables), free_names(operation))
    bindings = Any[Expr(:(=), name, as_input!(splitter, name)) for name in remaining]
    return isempty(bindings) ? operation : Expr(:let, Expr(:block, bindings...), operation)
end

"What tells one kind of argument from another."
function kind_of(splitter::Splitter, input)::String
    input isa Expr && return string(input.head === :call ? input.args[1] : input.head)
    value = input isa Symbol ? splitter.values[input] : input
    return string(objectid(value isa Type ? value : typeof(value)))
end

path_of(scope::Module)::Vector{Symbol} = Symbol[name for name in fullname(scope)[2:end]]

"Write a visit's recording, and describe it. One whose variables cannot be saved gets no file."
function save(visit::Visit, file::String)::Reply
    site, values = visit.site, visit.values[visit.variables]
    saved = visit.saved === nothing ? serialised(values) : visit.saved
    # An open file would come back with the descriptor and the addresses of this process.
    if isempty(saved) || occurs(codeunits("IOStream"), saved)
        rm(file; force=true)
        return Reply("unsaved" => true)
    end
    splitter = Splitter(Dict{Symbol,Any}(), site.names[visit.variables], Any[])
    for name in names_in(site.code)
        at = findfirst(==(name), site.names)
        # A macro is no value that the visit could have passed.
        at === nothing && isdefined(visit.scope, name) && (splitter.values[name] = getglobal(visit.scope, name))
        at === nothing || visit.values[at] === UNDEFINED || (splitter.values[name] = visit.values[at])
    end
    operation = operation_of!(splitter, site.code)
    needed, statements = setdiff!(union(names_in(site.code), names_in(site.assertion)), splitter.variables), Statement[]
    packages = Base.PkgId[id for id in keys(Base.loaded_modules) if !isempty(values) && names_package(saved, id)]
    for d in definitions_for!(needed, visit.scope, saved),
        code in (is_import(d) ? needed_imports(d.code, needed) : [d.code])
        push!(statements, (path_of(d.scope), without_lines(code)))
        union!(packages, Base.PkgId[Base.identify_package(String(name)) for name in imports!(Symbol[], code, false)])
    end
    recording = Recording(
        path_of(visit.scope), packages, statements, splitter.variables, saved, splitter.inputs, operation,
        without_lines(site.assertion),
    )
    write(file, packed(Any[recording])[1])
    return Reply(
        "expression" => source_text(site.code),
        "kinds" => source_text(operation) * join(Any[kind_of(splitter, input) for input in splitter.inputs], ' '),
        "own_inputs" => any(value -> !(value isa Union{Type,Module,Function}) && objectid(value) in ANSWERS, values) ||
            !all(value -> value isa Union{Type,Module}, filter(is_involved, values)) ||
            !all(is_frozen, values) && names_package(saved, SUBJECT.id),
    )
end
