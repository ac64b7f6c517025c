# What the user's methods, globals and types mention. It is read from lowered code and from values, and not from
# what Julia compiled, so it holds what was precompiled, inlined, folded away or is called only now and then.
#
# A mention is a name, a space and the name of its module; or a bare name, which stands for that in any module.

const Mentions = Set{String}

"Stands for code or data that may lead anywhere, since `eval` is among the `reflective` names of reach/walk.go."
const ANYTHING = "eval Core"

"Stands for a group of benchmarks, which is too large to look into. It is `aGroup` in reach/walk.go."
const A_GROUP = "BenchmarkGroup BenchmarkTools"

"The objects that one value may hold before it counts as holding anything."
const MOST_OBJECTS = 500_000

const USER_MODULES = IdDict{Module,Bool}()

"Whether a module's code is in the checkout or in a script, or belongs to a package that depends on the subject."
function is_users(scope::Module)::Bool
    haskey(USER_MODULES, scope) && return USER_MODULES[scope]
    root = Base.moduleroot(scope)
    root === scope || return USER_MODULES[scope] = is_users(root)
    root === Main && return true
    id, path = Base.PkgId(root), pathof(root)
    return USER_MODULES[scope] = path !== nothing && id.uuid !== nothing &&
        (id == SUBJECT.id || startswith(path, SUBJECT.root) || Base.identify_package(id, SUBJECT.id.name) !== nothing)
end

mention(name::Symbol, scope::Module)::String = string(String(name), " ", String(nameof(scope)))

"A function's type is named after it, with a `#` in front."
function mention(type::Core.TypeName)::String
    name = String(type.name)
    return mention(findlast('#', name) == 1 ? Symbol(name[2:end]) : type.name, type.module)
end

"The globals and types that have been mentioned, and those of them that are still to be described."
const MENTIONED = Base.IdSet{Any}()
const UNDESCRIBED = Any[]

function mention!(found::Mentions, text::String, @nospecialize(subject))::Nothing
    push!(found, text)
    subject in MENTIONED || (push!(MENTIONED, subject); push!(UNDESCRIBED, subject))
    return nothing
end

mention!(found::Mentions, name::Symbol, scope::Module)::Nothing = mention!(found, mention(name, scope), (name, scope))

"Add the objects in an array's memory to `pending`, by built-ins, which need no compiling for each type."
function push_elements!(pending::Vector{Any}, @nospecialize(memory))::Nothing
    @static if isdefined(Core, :Memory)
        for i in 1:(getfield(memory, :length)::Int)
            place = Core.memoryrefnew(Core.memoryrefnew(memory), i, false)
            Core.memoryref_isassigned(place, :not_atomic, false) || continue
            push!(pending, Core.memoryrefget(place, :not_atomic, false))
        end
    else
        for i in 1:(Core.Intrinsics.arraylen(memory)::Int)
            ccall(:jl_array_isassigned, Cint, (Any, UInt), memory, i - 1) == 1 || continue
            push!(pending, Core.arrayref(false, memory, i))
        end
    end
    return nothing
end

"What holds an array's elements, and what points into that."
const Storage = isdefined(Core, :Memory) ? Core.Memory : Array
const Place = isdefined(Core, :Memory) ? Core.MemoryRef : Union{}

"Add what one object mentions to `found`, and what it holds to `pending`."
function look_into!(found::Mentions, pending::Vector{Any}, @nospecialize(object))::Nothing
    if object isa Symbol
        push!(found, String(object))
    elseif object isa GlobalRef
        mention!(found, object.name, object.mod)
    elseif object isa Expr
        append!(pending, object.args)
    elseif object isa DataType
        if is_users(object.name.module)
            mention!(found, mention(object.name), object.name)
        elseif object <: Union{Function,Base.AbstractCmd}
            push!(found, mention(object.name))
        end
        push!(pending, object.parameters)
    elseif object isa Core.SimpleVector
        for i in 1:length(object)
            isassigned(object, i) && push!(pending, object[i])
        end
    elseif object isa Method
        union!(found, code_mentions(object))
    elseif object isa Union{Task,Ptr{Cvoid},Core.OpaqueClosure,Core.MethodInstance}
        push!(found, ANYTHING)
    elseif is_group(object)
        push!(found, A_GROUP)
    elseif object isa Place
        push!(pending, getfield(object, :mem))
    elseif object isa Storage
        push!(pending, typeof(object))
        element = (typeof(object)::DataType).parameters[Storage === Array ? 1 : 2]
        element === String || element !== Ptr{Cvoid} && isbitstype(element) || push_elements!(pending, object)
    elseif !(object isa Union{Module,Core.TypeName,Regex,LineNumberNode,Core.SSAValue,Core.SlotNumber})
        push!(pending, typeof(object))
        for i in 1:nfields(object)
            isdefined(object, i) && push!(pending, getfield(object, i))
        end
    end
    return nothing
end

"Add the functions, types and names in a value, at any depth."
function value_mentions!(found::Mentions, @nospecialize(value))::Mentions
    pending, seen = Any[value], Base.IdSet{Any}()
    for _ in 1:MOST_OBJECTS
        isempty(pending) && return found
        object = pop!(pending)
        if ismutable(object) || object isa Type
            (object isa String || object in seen) && continue
            push!(seen, object)
        end
        look_into!(found, pending, object)
    end
    return push!(found, ANYTHING)
end

"Functions that find a global by a name which may be computed. They are `accessors` in reach/walk.go."
const ACCESSORS = (:getfield, :getproperty, :getglobal)

"The module or accessor that a part of lowered code refers to, or `nothing`."
function referent(code::Vector{Any}, @nospecialize(part))
    part isa Core.SSAValue && (part = code[part.id])
    part isa GlobalRef || return nothing
    part.name in ACCESSORS && return part.name
    value = defines(part.mod, part.name) && isconst(part.mod, part.name) ? latest(part.mod, part.name) : nothing
    return value isa Module ? value : nothing
end

is_open_ended(@nospecialize(referent))::Bool = referent isa Symbol || referent isa Module && is_users(referent)

"Count the accessors and the user's modules in a statement, less those that are used with a literal name."
function open_ends!(found::Mentions, code::Vector{Any}, @nospecialize(part))::Int
    part isa GlobalRef && return is_open_ended(referent(code, part))
    part isa Core.ReturnNode && return isdefined(part, :val) ? open_ends!(found, code, part.val) : 0
    part isa Expr || return 0
    count, parts = 0, part.args
    for inner in parts
        count += open_ends!(found, code, inner)
    end
    literal = part.head === :call && length(parts) >= 3 && parts[3] isa Union{QuoteNode,Int}
    if literal && referent(code, parts[1]) isa Symbol
        owner, name = referent(code, parts[2]), parts[3]
        owner isa Module && name isa QuoteNode && name.value isa Symbol && mention!(found, name.value::Symbol, owner)
        count -= 1 + is_open_ended(owner)
    end
    return count
end

function code_mentions(method::Method)::Mentions
    found = value_mentions!(Mentions(), method.sig)
    isdefined(method, :generator) && value_mentions!(found, method.generator)
    if isdefined(method, :source) && method.source !== nothing
        code, open_ends = (Base.uncompressed_ast(method)::Core.CodeInfo).code, 0
        value_mentions!(found, code)
        for statement in code
            open_ends += open_ends!(found, code, statement)
        end
        open_ends > 0 && push!(found, ANYTHING)
    end
    return found
end

"The name of the function or type for which a signature is written, or `nothing` if that is not just one."
function owner_of(@nospecialize(signature))::Union{Core.TypeName,Nothing}
    parameters = (Base.unwrap_unionall(signature)::DataType).parameters
    owner = parameters[parameters[1] === typeof(Core.kwcall) && length(parameters) > 2 ? 3 : 1]
    while true
        if owner isa TypeVar
            owner = owner.ub
        elseif owner isa UnionAll
            owner = owner.body
        elseif owner isa DataType
            owner.name === Type.body.name || return owner.name
            owner = owner.parameters[1]
        else
            return nothing
        end
    end
end

"Add the user's types without which no argument can be of this type."
function needed_types!(needs::Vector{Any}, @nospecialize(type))::Vector{Any}
    type isa UnionAll && return needed_types!(needs, type.body)
    type isa TypeVar && return needed_types!(needs, type.ub)
    type isa DataType || return needs
    is_users(type.name.module) && return push!(needs, mention(type.name))
    for parameter in type.parameters
        needed_types!(needs, parameter)
    end
    return needs
end

function describe_node(method::Method)::Reply
    owner = owner_of(method.sig)
    return Reply(
        "key" => owner === nothing ? "" : mention(owner), "name" => String(method.name),
        "foreign" => owner === nothing || !is_users(owner.module), "needs" => needed_types!(Any[], method.sig),
        "file" => String(method.file), "line" => Int(method.line), "mentions" => listed(code_mentions(method)),
    )
end

function describe_node(type::Core.TypeName)::Reply
    body = Base.unwrap_unionall(type.wrapper)::DataType
    fields = isabstracttype(body) ? nothing : Base.datatype_fieldtypes(body)
    found = value_mentions!(Mentions(), Any[body.super, fields])
    supertypes, above = Any[], body.super
    while above !== Any
        is_users(above.name.module) && push!(supertypes, mention(above.name))
        above = above.super
    end
    return Reply("key" => mention(type), "mentions" => listed(found), "supertypes" => supertypes)
end

function describe_node((name, scope)::Tuple{Symbol,Module})::Reply
    found = Mentions()
    !Base.isdeprecated(scope, name) && defines(scope, name) && value_mentions!(found, latest(scope, name))
    return Reply("key" => mention(name, scope), "mentions" => listed(found))
end

listed(found::Mentions)::Vector{Any} = Any[text for text in found]

"Every loaded module, and the modules in them."
function all_modules()::Vector{Module}
    found = Module[Main]
    union!(found, values(Base.loaded_modules))
    for scope in found, name in names(scope; all=true)
        inner = constant(scope, name)
        inner isa Module && parentmodule(inner) === scope && !(inner in found) && push!(found, inner)
    end
    return found
end

constant(scope::Module, name::Symbol) =
    !Base.isdeprecated(scope, name) && isdefined(scope, name) && isconst(scope, name) ? getglobal(scope, name) : nothing

"The tables that hold all methods. From Julia 1.12 on there is just one."
function method_tables(modules::Vector{Module})::Base.IdSet{Any}
    tables = Base.IdSet{Any}()
    @static isdefined(Core, :methodtable) && return push!(tables, Core.methodtable)
    push!(tables, Type.body.name.mt, Symbol.name.mt)
    for scope in modules, name in names(scope; all=true)
        value = constant(scope, name)
        type = value isa Type ? Base.unwrap_unionall(value) : typeof(value)
        type isa DataType && isdefined(type.name, :mt) && push!(tables, type.name.mt)
    end
    return tables
end

"Whether Julia has ever run, inferred or inlined a method, also while it precompiled the package."
function is_live(method::Method)::Bool
    instances = method.specializations
    instances isa Core.SimpleVector || return true
    for i in 1:length(instances)
        isassigned(instances, i) && instances[i] !== nothing && return true
    end
    return false
end

"The number of each method that has been described, counted from 0."
const METHOD_NUMBERS = IdDict{Method,Int}()

"Describe what has not been described before, and list the numbers of all live methods."
function describe_graph()::Reply
    modules, methods, values = all_modules(), Any[], Any[]
    started = which(serve, ()).primary_world
    for table in method_tables(modules)
        Base.visit(table::Core.MethodTable) do method::Method
            is_users(method.module) && !haskey(METHOD_NUMBERS, method) || return nothing
            # Building Julia leaves some methods below Main.
            Base.moduleroot(method.module) === Main && method.primary_world < started && return nothing
            METHOD_NUMBERS[method] = length(METHOD_NUMBERS)
            push!(methods, describe_node(method))
            return nothing
        end
    end
    for scope in modules
        is_users(scope) && foreach(name -> mention!(Mentions(), name, scope), names(scope; all=true))
    end
    while !isempty(UNDESCRIBED)
        push!(values, describe_node(pop!(UNDESCRIBED)))
    end
    live = Any[number for (method, number) in METHOD_NUMBERS if is_live(method)]
    return Reply("methods" => methods, "values" => values, "live" => live)
end

VERBS["graph"] = _ -> describe_graph()
