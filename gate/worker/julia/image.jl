# Compiling the workloads is most of the cost of a fresh worker. One worker
# notes the signatures that it compiled and builds two package images of them for
# the others: one for the script, and one for the workloads. They hold code and
# nothing else: every worker still runs the user's script, and makes its own data.

"Compiled sampling functions, each with the globals that it names, by their text."
const Definitions = Dict{String,Tuple{Vector{Any},Any}}

const SCRIPT_IMAGE, WORKLOAD_IMAGE = "PerfgateScript", "PerfgateWorkloads"

"What Julia has inferred, and the positions in that of the workloads' own code."
const INFERRED = Core.CodeInstance[]
const OF_WORKLOADS = UnitRange{Int}[]

"The images that are still to be loaded, in order, and the packages that the script's needs."
mutable struct PendingImages
    folder::String
    names::Vector{String}
    needs::Vector{Base.PkgId}
end

const PENDING = PendingImages("", String[], Base.PkgId[])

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
    LOADED_COUNT[] == length(Base.loaded_modules) || !isempty(OF_WORKLOADS) || empty!(INFERRED)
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

function portable_signatures!(needs::Set{Base.PkgId}, inferred::Vector{Core.CodeInstance})::Vector{Any}
    signatures = Any[]
    for code in inferred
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
    serialize, packets = serialization().serialize, Any[]
    for entry in entries
        io = IOBuffer()
        invokelatest(serialize, io, entry)
        push!(packets, take!(io))
    end
    return packets
end

function unpacked(packets::Vector{Any})::Vector{Any}
    deserialize, entries = serialization().deserialize, Any[]
    for packet in packets
        try
            push!(entries, invokelatest(deserialize, IOBuffer(packet::Vector{UInt8})))
        catch err
            err isa Union{UndefVarError,KeyError,TypeError} || rethrow()
        end
    end
    return entries
end

"Write an image's source, and return a task that compiles it."
function draft_image(folder::String, name::String, needs::Set{Base.PkgId}, signatures::Vector{Any}, definitions::Vector{Any})::Task
    stem = joinpath(folder, name)
    invokelatest(serialization().serialize, "$stem.contents", Any[packed(signatures), packed(definitions)])
    write("$stem.needs", join(String["$(id.uuid) $(id.name)\n" for id in needs if id.uuid !== nothing]))
    write("$stem.jl", """
        module $name
        import PerfgateWorker
        const DEFINITIONS = PerfgateWorker.fill_image(@__MODULE__, joinpath(@__DIR__, "$name"))
        end
        """)
    return @task Base.compilecache(Base.PkgId(name), "$stem.jl")
end

function build_images(folder::String)::Reply
    early, late = Core.CodeInstance[], Core.CodeInstance[]
    for i in 1:length(INFERRED)
        push!(any(range -> i in range, OF_WORKLOADS) ? late : early, INFERRED[i])
    end
    script, workloads = Set{Base.PkgId}(), Set{Base.PkgId}()
    script_signatures = portable_signatures!(script, early)
    # No scout has ended yet, and many packages invalidate the code for that.
    push!(script_signatures, Tuple{typeof(Base._atexit),Cint})
    signatures, definitions = portable_signatures!(workloads, late), portable_definitions!(workloads)
    builds = Task[
        draft_image(folder, SCRIPT_IMAGE, script, script_signatures, Any[]),
        draft_image(folder, WORKLOAD_IMAGE, workloads, signatures, definitions),
    ]
    with_image_paths(folder) do
        foreach(schedule, builds)
        foreach(wait, builds)
    end
    return Reply()
end

function read_needs(stem::String)::Vector{Base.PkgId}
    return Base.PkgId[Base.PkgId(Base.UUID(line[1:36]), line[38:end]) for line in eachline("$stem.needs")]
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
    for id in read_needs(stem)
        Base.locate_package(id) === nothing || Base.require(id)
    end
    contents = invokelatest(serialization().deserialize, "$stem.contents")::Vector{Any}
    for signature in unpacked(contents[1]::Vector{Any})
        invokelatest(precompile, signature)
    end
    return compile_definitions(image, unpacked(contents[2]::Vector{Any}))
end

function expect_images(folder::String, workloads::Bool)::Reply
    mute()
    PENDING.folder, PENDING.needs = folder, read_needs(joinpath(folder, SCRIPT_IMAGE))
    PENDING.names = workloads ? [SCRIPT_IMAGE, WORKLOAD_IMAGE] : [SCRIPT_IMAGE]
    workloads || shift_code()
    return Reply()
end

"""
Load the script's image once the script has loaded its packages, in its own
order. With `finished`, the script has ended, and every image is loaded.
"""
function load_images(finished::Bool)::Nothing
    while !isempty(PENDING.names)
        ready = PENDING.names[1] == SCRIPT_IMAGE && Base.root_module_exists(SUBJECT.id) && all(Base.root_module_exists, PENDING.needs)
        finished || ready || break
        image = Base.PkgId(popfirst!(PENDING.names))
        COMPILED[] = latest(with_image_paths(() -> Base.require(image), PENDING.folder), :DEFINITIONS)::Definitions
    end
    return nothing
end

VERBS["track"] = _ -> track_compilation()
VERBS["build-images"] = args -> build_images(args[1])
VERBS["use-images"] = args -> expect_images(args[1], args[2] == "true")
