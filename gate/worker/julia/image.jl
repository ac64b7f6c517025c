# Compiling the workloads is most of the cost of a fresh worker. One worker
# notes the signatures that it compiled and builds a package image of them for
# the others. The image holds code and nothing else: every worker still runs
# the user's script, and makes its own data.

"Compiled sampling functions, each with the globals that it names, by their text."
const Definitions = Dict{String,Tuple{Vector{Any},Any}}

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

const LOADED_COUNT = Ref(0)

"Drop what was compiled before the latest package loaded, when no worker has its image yet."
function forget_loading()::Nothing
    LOADED_COUNT[] == length(Base.loaded_modules) || empty!(INFERRED)
    LOADED_COUNT[] = length(Base.loaded_modules)
    return nothing
end

"""
Whether another process can name a type, module or plain constant, which it cannot
when a part belongs to a script. The packages that it takes are added to `needs`.
"""
function portable!(needs::Set{Base.PkgId}, @nospecialize(type))::Bool
    if type isa Module
        root = Base.moduleroot(type)
        root === Main || root === Core || root === Base || push!(needs, Base.PkgId(root))
        return root !== Main
    elseif type isa DataType
        for parameter in type.parameters
            portable!(needs, parameter) || return false
        end
        return portable!(needs, type.name.module)
    end
    type isa UnionAll && return portable!(needs, type.var) && portable!(needs, type.body)
    type isa Union && return portable!(needs, type.a) && portable!(needs, type.b)
    type isa TypeVar && return portable!(needs, type.lb) && portable!(needs, type.ub)
    type isa Core.TypeofVararg && return !isdefined(type, :T) || portable!(needs, type.T)
    type isa Ptr && return false
    return type isa Symbol || type === Union{} || isbits(type) && portable!(needs, typeof(type))
end

serialization()::Module = stdlib("Serialization", "9e88b42a-f829-5b0c-bbe9-9e923198166b")

"Run `f` where Julia can find the image, and this module, on which that depends."
function with_image_paths(f::F, folder::String) where {F}
    home = dirname(pkgdir(@__MODULE__)::String)
    return with_first(f, (LOAD_PATH, DEPOT_PATH), String[folder, home])
end

function portable_signatures!(needs::Set{Base.PkgId})::Vector{Any}
    # No scout has ended yet, and many packages invalidate the code for that.
    signatures = Any[Tuple{typeof(Base._atexit),Cint}]
    for code in copy(INFERRED)
        instance, own = code.def, Set{Base.PkgId}()
        code.specptr != C_NULL && instance isa Core.MethodInstance && instance.def isa Method || continue
        portable!(own, instance.def.module) && portable!(own, instance.specTypes) || continue
        union!(needs, own)
        push!(signatures, instance.specTypes)
    end
    return signatures
end

function build_image(folder::String)::Reply
    needs = Set{Base.PkgId}()
    contents = Any[portable_signatures!(needs), portable_definitions!(needs)]
    invokelatest(serialization().serialize, joinpath(folder, "contents"), contents)
    write(joinpath(folder, "needs"), join(String["$(id.uuid) $(id.name)\n" for id in needs if id.uuid !== nothing]))
    source = joinpath(folder, "$(IMAGE.name).jl")
    write(source, """
        module $(IMAGE.name)
        import PerfgateWorker
        const DEFINITIONS = PerfgateWorker.fill_image(@__MODULE__, @__DIR__)
        end
        """)
    with_image_paths(() -> Base.compilecache(IMAGE, source), folder)
    return Reply()
end

function read_needs(folder::String)::Vector{Base.PkgId}
    return Base.PkgId[Base.PkgId(Base.UUID(line[1:36]), line[38:end]) for line in eachline(joinpath(folder, "needs"))]
end

# The scout has logged the warnings that loading gives. Printing them again would
# only make every worker compile the logger.
const MUTED = Base.CoreLogging.LogLevel(Base.CoreLogging.Warn.level + 7)

mute() = Base.CoreLogging.disable_logging(MUTED - 1)

function unmute()::Nothing
    Base.CoreLogging._min_enabled_level[] in (MUTED, MUTED.level) && Base.CoreLogging.disable_logging(Base.CoreLogging.Debug - 1)
    return nothing
end

"The body of the image, run while it is precompiled."
function fill_image(image::Module, folder::String)::Definitions
    mute()
    # Extensions cannot be located: they load by themselves after their triggers.
    for id in read_needs(folder)
        Base.locate_package(id) === nothing || Base.require(id)
    end
    contents = invokelatest(serialization().deserialize, joinpath(folder, "contents"))::Vector{Any}
    for signature in contents[1]::Vector{Any}
        invokelatest(precompile, signature)
    end
    return compile_definitions(image, contents[2]::Vector{Any})
end

function expect_image(folder::String)::Reply
    mute()
    PENDING.folder, PENDING.needs = folder, read_needs(folder)
    return Reply()
end

"Load the image once the script has loaded its packages, in the script's own order."
function load_image(force::Bool=false)::Nothing
    folder = PENDING.folder
    isempty(folder) && return nothing
    force || Base.root_module_exists(SUBJECT.id) && all(Base.root_module_exists, PENDING.needs) || return nothing
    PENDING.folder = ""
    COMPILED[] = latest(with_image_paths(() -> Base.require(IMAGE), folder), :DEFINITIONS)::Definitions
    return nothing
end

VERBS["track"] = _ -> track_compilation()
VERBS["build-image"] = args -> build_image(args[1])
VERBS["use-image"] = args -> expect_image(args[1])
