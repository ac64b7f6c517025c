# Compiling the workloads is most of the cost of a fresh worker. One worker
# notes the signatures that it compiled and builds a package image of them for
# the others. The image holds code and nothing else: every worker still runs
# the user's script, and makes its own data.

const IMAGE = Base.PkgId("PerfgateImage")
const INFERRED = Core.CodeInstance[]

"An image that is waiting for the packages it needs to be loaded by the script."
mutable struct PendingImage
    folder::String
    needs::Vector{Base.PkgId}
end

const PENDING = PendingImage("", Base.PkgId[])

function track_compilation()::Reply
    ccall(:jl_set_newly_inferred, Cvoid, (Any,), INFERRED)
    @static if isdefined(Core.Compiler, :track_newly_inferred)
        Core.Compiler.track_newly_inferred.x = true
    end
    return Reply()
end

"""
Whether another process can name the type, which it cannot when a part belongs
to a script. The packages that it takes are added to `needs`.
"""
function portable!(needs::Set{Base.PkgId}, @nospecialize(type))::Bool
    if type isa DataType
        root = Base.moduleroot(type.name.module)
        root === Main && return false
        root === Core || root === Base || push!(needs, Base.PkgId(root))
        for parameter in type.parameters
            portable!(needs, parameter) || return false
        end
        return true
    end
    type isa UnionAll && return portable!(needs, type.var) && portable!(needs, type.body)
    type isa Union && return portable!(needs, type.a) && portable!(needs, type.b)
    type isa TypeVar && return portable!(needs, type.lb) && portable!(needs, type.ub)
    type isa Core.TypeofVararg && return !isdefined(type, :T) || portable!(needs, type.T)
    return type isa Symbol || type === Union{} || isbits(type) && portable!(needs, typeof(type))
end

serialization()::Module = stdlib("Serialization", "9e88b42a-f829-5b0c-bbe9-9e923198166b")

with_image_paths(@nospecialize(f), folder::String) =
    with_first(() -> with_first(f, LOAD_PATH, folder), DEPOT_PATH, folder)

function build_image(folder::String)::Reply
    needs, signatures = Set{Base.PkgId}(), Any[]
    for code in copy(INFERRED)
        code.specptr == C_NULL && continue
        instance, own = code.def, Set{Base.PkgId}()
        instance isa Core.MethodInstance && instance.def isa Method || continue
        home = Base.moduleroot(instance.def.module)
        home !== Main && portable!(own, instance.specTypes) || continue
        home === Core || home === Base || push!(own, Base.PkgId(home))
        union!(needs, own)
        push!(signatures, instance.specTypes)
    end
    invokelatest(serialization().serialize, joinpath(folder, "signatures"), signatures)
    open(joinpath(folder, "needs"), "w") do io
        for id in needs
            id.uuid === nothing || println(io, id.uuid, " ", id.name)
        end
    end
    source = joinpath(folder, "$(IMAGE.name).jl")
    write(source, "module $(IMAGE.name)\nimport PerfgateWorker\nPerfgateWorker.fill_image(@__DIR__)\nend\n")
    with_runtime_paths(() -> with_image_paths(() -> Base.compilecache(IMAGE, source), folder))
    return Reply()
end

"Julia must be able to find this module again when it builds or checks an image."
function with_runtime_paths(@nospecialize(f))
    home = dirname(pkgdir(@__MODULE__)::String)
    return with_first(() -> with_first(f, LOAD_PATH, home), DEPOT_PATH, home)
end

function read_needs(folder::String)::Vector{Base.PkgId}
    return Base.PkgId[Base.PkgId(Base.UUID(line[1:36]), line[38:end]) for line in eachline(joinpath(folder, "needs"))]
end

"The body of the image, run while it is precompiled."
function fill_image(folder::String)::Nothing
    needs = read_needs(folder)
    # Extensions cannot be located: they load by themselves after their triggers.
    for id in needs
        Base.locate_package(id) === nothing || Base.require(id)
    end
    for signature in invokelatest(serialization().deserialize, joinpath(folder, "signatures"))::Vector{Any}
        invokelatest(precompile, signature)
    end
    return nothing
end

function expect_image(folder::String)::Reply
    PENDING.folder, PENDING.needs = folder, read_needs(folder)
    return Reply()
end

"Load the image once the script has loaded its packages, in the script's own order."
function load_image(; force::Bool=false)::Nothing
    folder = PENDING.folder
    isempty(folder) && return nothing
    force || Base.root_module_exists(SUBJECT.id) && all(Base.root_module_exists, PENDING.needs) || return nothing
    PENDING.folder = ""
    with_runtime_paths(() -> with_image_paths(() -> Base.require(IMAGE), folder))
    return nothing
end

VERBS["track"] = _ -> track_compilation()
VERBS["build-image"] = args -> build_image(args[1])
VERBS["use-image"] = args -> expect_image(args[1])
