"The package under measurement."
mutable struct Subject
    id::Base.PkgId
    "The private copy of the Git root."
    root::String
    "Nanoseconds that loading took, or NaN while that is not known."
    load_time::Float64
    "The part of that for which it needed no processor."
    idle_time::Float64
    "Whether it is to be loaded from its source."
    from_source::Bool
end

const SUBJECT = Subject(Base.PkgId("Main"), "", NaN, 0.0, false)

stdlib(name::String, uuid::String)::Module = Base.require(Base.PkgId(Base.UUID(uuid), name))

function adopt(name::String, uuid::String, root::String, seed::Int)::Reply
    check_internals()
    SUBJECT.id = Base.PkgId(Base.UUID(uuid), name)
    SUBJECT.root = root
    open_schedstat()
    Random.seed!(seed)
    return Reply()
end

"Nanoseconds for which this process has had a processor. On Windows it is all of its life."
processor_time()::Float64 = ccall(:clock, Clong, ()) * (Sys.iswindows() ? 1e6 : 1e3)

"Load the package, timing that if nothing else has loaded it."
function load_subject()::Module
    if !Base.root_module_exists(SUBJECT.id)
        watch, busy = Stopwatch(), processor_time()
        SUBJECT.from_source ? require_source(SUBJECT.id) : Base.require(SUBJECT.id)
        SUBJECT.load_time = running_time(watch)
        SUBJECT.idle_time = max(SUBJECT.load_time - (processor_time() - busy), 0.0)
    end
    return Base.root_module(SUBJECT.id)
end

"Finish loading, and say where every module with the package's name came from."
function prove()::Reply
    load_subject()
    load_image(true)
    unmute()
    sources = Any[]
    for (id, loaded) in Base.loaded_modules
        id.name == SUBJECT.id.name && push!(sources, something(pathof(loaded), ""))
    end
    return Reply(
        "sources" => sources, "load_time" => SUBJECT.load_time, "idle_time" => SUBJECT.idle_time,
        "memory" => Float64(Sys.maxrss()), "room" => 0.6 * Sys.total_memory(),
        "from_source" => is_from_source(), "sees_waits" => SCHEDSTAT[] >= 0,
    )
end

"Run `f` with `folders` first in each of `lists`, such as `LOAD_PATH` and `DEPOT_PATH`."
function with_first(f::F, lists::Tuple, folders::Vector{String}) where {F}
    for paths in lists
        prepend!(paths, folders)
    end
    try
        return f()
    finally
        for paths in lists
            filter!(!in(folders), paths)
        end
    end
end

function build_subject()::Reply
    Base.isprecompiled(SUBJECT.id) || Base.compilecache(SUBJECT.id)
    return Reply()
end

"Precompile the package alone, into a depot that nothing else uses."
function time_precompile(depot::String)::Reply
    started = time_ns()
    with_first(() -> Base.compilecache(SUBJECT.id), (DEPOT_PATH,), [depot])
    return Reply("time" => Float64(time_ns() - started))
end

VERBS["adopt"] = args -> adopt(args[1], args[2], args[3], parse(Int, args[4]))
VERBS["build"] = _ -> build_subject()
VERBS["prove"] = _ -> prove()
VERBS["precompile"] = args -> time_precompile(args[1])
