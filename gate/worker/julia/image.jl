# Compiling the workloads is most of the cost of a fresh worker. One worker
# notes the signatures that it compiled and builds a package image of them for
# the others. It holds code and nothing else: every worker still runs the user's
# script, and makes its own data.

"Compiled sampling functions, each with the globals that it names, by their text."
const Definitions = Dict{String,Tuple{Vector{Any},Any}}

const IMAGE = Base.PkgId("PerfgateImage")

"What Julia has inferred."
const INFERRED = Core.CodeInstance[]

"The packages that were loaded when the script ended. It is empty until then."
const LOADED_BY_SCRIPT = Base.PkgId[]

"A worker's image, and the packages that the script must load before it."
mutable struct ExpectedImage
    folder::String
    pending::Bool
    after::Vector{Base.PkgId}
end

const EXPECTED = ExpectedImage("", false, Base.PkgId[])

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
    LOADED_COUNT[] == length(Base.loaded_modules) || !isempty(LOADED_BY_SCRIPT) || empty!(INFERRED)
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

# Each entry is packed apart, since one may name a type that a package made only as it ran.
function packed(entries::Vector{Any})::Vector{Any}
    packets = Any[]
    for entry in entries
        io = IOBuffer()
        Serialization.serialize(io, entry)
        push!(packets, take!(io))
    end
    return packets
end

function unpacked(packets::Vector{Any})::Vector{Any}
    entries = Any[]
    for packet in packets
        try
            push!(entries, Serialization.deserialize(IOBuffer(packet::Vector{UInt8})))
        catch err
            err isa Union{UndefVarError,KeyError,TypeError} || rethrow()
        end
    end
    return entries
end

write_ids(path::String, ids::Set{Base.PkgId})::Int = write(path, join(String["$(id.uuid) $(id.name)\n" for id in ids if id.uuid !== nothing]))

read_ids(path::String)::Vector{Base.PkgId} = Base.PkgId[Base.PkgId(Base.UUID(line[1:36]), line[38:end]) for line in eachline(path)]

function build_image(folder::String)::Reply
    stem, needs = joinpath(folder, IMAGE.name), Set{Base.PkgId}()
    contents = Any[packed(portable_signatures!(needs)), packed(portable_definitions!(needs))]
    write("$stem.contents", packed(Any[contents])[1]::Vector{UInt8})
    write_ids("$stem.needs", needs)
    write_ids("$stem.after", filter(in(LOADED_BY_SCRIPT), needs))
    write("$stem.jl", """
        module $(IMAGE.name)
        import PerfgateWorker
        const DEFINITIONS = PerfgateWorker.fill_image(@__MODULE__, joinpath(@__DIR__, "$(IMAGE.name)"))
        end
        """)
    with_image_paths(() -> Base.compilecache(IMAGE, "$stem.jl"), folder)
    return Reply()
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
function fill_image(image::Module, stem::String)::Definitions
    mute()
    # Extensions cannot be located: they load by themselves after their triggers.
    for id in read_ids("$stem.needs")
        Base.locate_package(id) === nothing || Base.require(id)
    end
    contents = unpacked(Any[read("$stem.contents")])[1]::Vector{Any}
    for signature in unpacked(contents[1]::Vector{Any})
        invokelatest(precompile, signature)
    end
    return compile_definitions(image, unpacked(contents[2]::Vector{Any}))
end

function expect_image(folder::String)::Reply
    mute()
    EXPECTED.folder, EXPECTED.pending, EXPECTED.after = folder, true, read_ids(joinpath(folder, "$(IMAGE.name).after"))
    return Reply()
end

"Load the image once the script has loaded its packages, in its own order, or has `finished`."
function load_image(finished::Bool)::Nothing
    finished && isempty(LOADED_BY_SCRIPT) && append!(LOADED_BY_SCRIPT, keys(Base.loaded_modules))
    if EXPECTED.pending && (finished || Base.root_module_exists(SUBJECT.id) && all(Base.root_module_exists, EXPECTED.after))
        EXPECTED.pending = false
        try
            COMPILED[] = latest(with_image_paths(() -> Base.require(IMAGE), EXPECTED.folder), :DEFINITIONS)::Definitions
        catch err
            err isa InterruptException && rethrow()
            throw(Problem("internal", "the code that perfgate compiled does not load: " * error_text(err)))
        end
    end
    return nothing
end

VERBS["track"] = _ -> track_compilation()
VERBS["build-image"] = args -> build_image(args[1])
VERBS["use-image"] = args -> expect_image(args[1])
