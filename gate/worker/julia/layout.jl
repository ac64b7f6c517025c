# What is the same in all workers of one side, and differs on the other, is made to vary.
#
# Julia's allocator is deterministic, so all workers of one side would put their
# data at the same offset from a cache line, and those of the other side at
# another. That can be worth 5%, and no number of workers would average it out.

const LAYOUT = Ref{UInt64}(0)

"A number below `limit` that differs from process to process, whatever their seeds."
function layout_number(limit::Int)::Int
    LAYOUT[] = (LAYOUT[] + time_ns()) * 0x5851f42d4c957f2d
    return Int(LAYOUT[] >> 40) % limit
end

"Move the place of the next allocation of every size by a random amount."
function shift_heap()::Nothing
    size = 0
    while size < 2032 # the largest of Julia's pools
        for _ in 1:layout_number(4)
            Base.donotdelete(Base._string_n(size))
        end
        size += max(8, size ÷ 20)
    end
    Libc.malloc(16 * layout_number(256))
    return nothing
end

filler(::Val{N}) where {N} = ntuple(_ -> time_ns(), Val(N))

"Move the place of the next code to be compiled by a random amount, of up to about 2 KiB."
function shift_code()::Nothing
    precompile(filler, (Val{5 * layout_number(32)},))
    return nothing
end

"Whether an address lies in the image of the package or in that of its workloads."
function in_own_image(address::Ptr{Cvoid})::Bool
    found = Ref((C_NULL, C_NULL, C_NULL, C_NULL))
    ccall(:dladdr, Cint, (Ptr{Cvoid}, Ptr{Cvoid}), address, found) == 0 && return false
    file = unsafe_string(Ptr{UInt8}(found[][1]))
    return basename(dirname(file)) == SUBJECT.id.name || startswith(basename(file), IMAGE.name)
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

const WORLD_ORDER = Base.isfieldatomic(Core.CodeInstance, :max_world) ? :monotonic : :not_atomic

"Invalidate the machine code in those images, so that whatever is called next is compiled anew."
function forget_code()::Nothing
    pages = Dict{UInt,Bool}()
    for method in all_methods(), instance in Base.specializations(method)
        code = field(instance, :cache, nothing)
        while code isa Core.CodeInstance
            address = code.specptr
            if address != C_NULL && get!(() -> in_own_image(address), pages, UInt(address) >> 12)
                setfield!(code, :max_world, UInt(0), WORLD_ORDER)
            end
            code = field(code, :next, nothing)
        end
    end
    return nothing
end

"""
An image fixes one layout of code for all the workers of a side. From here on, this
worker compiles for itself what its side's images hold, the package's own included.
"""
function recompile()::Reply
    @static Sys.isunix() && forget_code()
    shift_code()
    return Reply()
end

VERBS["recompile"] = _ -> recompile()
