# An image fixes one layout of code for all the workers of a side. To vary that,
# a worker invalidates what its side's images hold, the package's own included,
# and so compiles it anew when it is next called.

"A loaded library, as far as its end is known, and whether it is one of those images."
struct Library
    addresses::UnitRange{UInt}
    own::Bool
end

function in_own_image(address::Ptr{Cvoid}, known::Vector{Library}=Library[])::Bool
    for i in length(known):-1:1
        UInt(address) in known[i].addresses && return known[i].own
    end
    found = Ref((C_NULL, C_NULL, C_NULL, C_NULL))
    ccall(:dladdr, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), address, found) == 0 && return false
    file, start = unsafe_string(Ptr{UInt8}(found[][1])), UInt(found[][2])
    own = basename(dirname(file)) == SUBJECT.id.name || startswith(basename(file), IMAGE.name)
    push!(filter!(library -> first(library.addresses) != start, known), Library(start:UInt(address), own))
    return own
end

"The method tables of the functions that a module and those inside it name."
function method_tables!(tables::Base.IdSet{Any}, scope::Module)::Base.IdSet{Any}
    for name in Base.unsorted_names(scope; all=true)
        isdefined(scope, name) && !Base.isdeprecated(scope, name) || continue
        value = getglobal(scope, name)
        value isa Module && value !== scope && parentmodule(value) === scope && method_tables!(tables, value)
        type = Base.unwrap_unionall(value)
        type isa DataType && isdefined(type.name, :mt) && push!(tables, type.name.mt)
    end
    return tables
end

function all_methods()::Vector{Method}
    found, tables = Method[], Base.IdSet{Any}()
    @static if isdefined(Core, :methodtable)
        push!(tables, Core.methodtable)
    else
        foreach(scope -> method_tables!(tables, scope), Base.loaded_modules_array())
    end
    for table in tables
        Base.visit(method -> push!(found, method::Method), table::Core.MethodTable)
    end
    return found
end

function each_code(visit::F, instance::Core.MethodInstance)::Nothing where {F}
    code = field(instance, :cache, nothing)
    while code isa Core.CodeInstance
        visit(code)
        code = field(code, :next, nothing)
    end
    return nothing
end

function own_instances()::Vector{Core.MethodInstance}
    found, known = Core.MethodInstance[], Library[]
    for method in all_methods()
        instances = method.specializations
        for i in 1:(instances isa Core.SimpleVector ? length(instances) : 1)
            instance = instances isa Core.SimpleVector ? instances[i] : instances
            instance isa Core.MethodInstance || continue
            each_code(code -> in_own_image(pointer_from_objref(code), known) && push!(found, instance), instance)
        end
    end
    return found
end

const WORLD_ORDER = Base.isfieldatomic(Core.CodeInstance, :max_world) ? :monotonic : :not_atomic

"Invalidate these and their callers. One that stayed valid would box the arguments and result of its call."
function invalidate!(pending::Vector{Core.MethodInstance})::Nothing
    done = Base.IdSet{Any}()
    while !isempty(pending)
        instance = pop!(pending)
        instance in done && continue
        push!(done, instance)
        each_code(code -> setfield!(code, :max_world, UInt(0), WORLD_ORDER), instance)
        callers = field(instance, :backedges, Any[])::Vector{Any}
        for i in eachindex(callers)
            caller = isassigned(callers, i) ? callers[i] : nothing
            caller isa Core.CodeInstance && (caller = caller.def)
            caller isa Core.MethodInstance && push!(pending, caller)
        end
    end
    return nothing
end

function recompile()::Reply
    @static Sys.isunix() && invalidate!(own_instances())
    shift_code()
    return Reply()
end

VERBS["recompile"] = _ -> recompile()
