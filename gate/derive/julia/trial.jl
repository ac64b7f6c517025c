# Tries recorded calls in a worker that ends at the first effect, before that has happened.

"The recordings that are to be tried, by file, and the file to which anything that they print goes."
const ON_TRIAL = Dict{String,Union{Recording,Replay}}()
const PRINTED = Ref("")

"The status with which the worker ends at an effect, where the system cannot end it."
const EFFECT_STATUS = 159

"Make Julia's own ways to files, processes and sockets end the worker. Reading a file cannot be told from writing it."
function replace_effects()::Nothing
    for id in keys(Base.loaded_modules)
        is_binary = endswith(id.name, "_jll") && !isdir(joinpath(Sys.STDLIB, id.name))
        # Julia 1.10 always has these loaded, so there they count only if the package names them.
        is_used = !Base.in_sysimage(id) || Base.identify_package(SUBJECT.id, id.name) !== nothing
        wraps_c = is_binary || id.name in ("Downloads", "LibCURL", "LibGit2") && is_used
        wraps_c && throw(Problem("unavailable", "this system cannot watch $(id.name) for effects"))
    end
    files = Base.Filesystem
    entrances = Any[
        files.open, files.rm, files.unlink, files.mkdir, files.rename, files.symlink, files.hardlink, files.chmod,
        files.chown, files.mktemp, files.mktempdir, Base._spawn, Base.kill,
    ]
    id = Base.PkgId(Base.UUID("6462fe0b-24de-5631-8697-dd941f90decc"), "Sockets")
    sockets = get(Base.loaded_modules, id, nothing)
    sockets === nothing || push!(entrances, sockets.connect, sockets.listen, sockets.send, sockets.getalladdrinfo)
    signatures = Any[method.sig for entrance in entrances for method in methods(entrance)]
    push!(signatures, Tuple{typeof(open),String})
    for signature in signatures
        signature isa DataType || continue
        parameters = Any[Base.isvarargtype(T) ? :(::Any...) : :(::$T) for T in signature.parameters]
        ending = :(ccall(:_exit, Cvoid, (Cint,), $EFFECT_STATUS))
        Core.eval(Main, :($(parameters[1])($(parameters[2:end]...); _...) = $ending))
    end
    return nothing
end

"Let the process hold no more than 2 GiB beyond what it does now."
function bound_memory()::Nothing
    @static if Sys.islinux()
        pages, data_limit = parse(UInt64, split(read("/proc/self/statm", String))[6]), 2
        limit = pages * ccall(:getpagesize, Cint, ()) + (UInt64(2) << 30)
        ccall(:setrlimit, Cint, (Cint, Ptr{UInt64}), data_limit, [limit, limit])
    end
    return nothing
end

"""
Load what the recordings need, which may take effects, and then allow no more.
With `portable`, that is done without the system's help.
"""
function begin_trials(printed::String, portable::Bool, files::Vector{String})::Reply
    load_subject()
    for file in files
        try
            ON_TRIAL[file] = read_recording(file)
        catch err
            err isa InterruptException && rethrow()
        end
    end
    PRINTED[] = printed
    # Only the standard streams stay open on the file, since any other descriptor of it counts as an effect.
    open(printed, "w") do io
        for descriptor in 1:2
            Libc.dup(RawFD(Base.cconvert(Cint, fd(io))), RawFD(descriptor))
        end
    end
    setglobal!(Base, :stdout, fdio(1))
    setglobal!(Base, :stderr, fdio(2))
    bound_memory()
    !portable && refuse_effects(true) || replace_effects()
    return Reply()
end

function printed_bytes()::Int
    flush(stdout)
    flush(stderr)
    Libc.flush_cstdio()
    return filesize(PRINTED[])
end

function replay_on_trial(file::String)::Replay
    haskey(ON_TRIAL, file) || throw(Problem("unavailable", "the packages that the call needs do not load"))
    found = ON_TRIAL[file]
    return found isa Replay ? found : (ON_TRIAL[file] = Replay(found))
end

"What the test's assertion says of the call: `nothing` if it has none."
function assertion_holds(replay::Replay)::Union{Bool,Nothing}
    recording = replay.recording
    values, inputs = variables_and_inputs(replay)
    result = invokelatest(invokelatest(replay.bind, inputs...))
    recording.assertion === nothing && return nothing
    try
        names = push!(copy(recording.variables), :result)
        return evaluate_with(replay.scope, names, push!(values, result), recording.assertion) === true
    catch err
        err isa InterruptException && rethrow()
        return false
    end
end

fingerprint(inputs::Vector{Any})::Vector{UInt8} = packed(Any[inputs])[1]

"The least time of an evaluation in a few milliseconds of them, and its bytes."
function best_sample(case::Case)::Sample
    best, started = sample(case, 1), time_ns()
    for round in 1:12
        spent = time_ns() - started
        (best.time > 2e8 || round > 3 && spent > 1e7) && break
        each = max(best.time, spent / round / 100, 1)
        taken = sample(case, clamp(floor(Int, 1e5 / each), 1, case.prepare.shared === nothing ? 20 : 500))
        taken.time < best.time && (best = taken)
    end
    return best
end

"Run a call with inputs of that length, where 0 is the test's own."
function try_call(replay::Replay, size::Int)::Reply
    own = variables_and_inputs(replay)[2]
    size > 0 && Base.summarysize(own) / extent_of(own) * size > 32 << 20 && error("the inputs would be too large")
    inputs = grown(own, size)
    before, used = fingerprint(inputs), deepcopy(inputs)
    unused, started = fingerprint(used), processor_time()
    result = invokelatest(make_call, invokelatest(replay.bind, used...))
    first_call = processor_time() - started
    mutates, printed = invokelatest(fingerprint, used) != unused, printed_bytes()
    best = invokelatest(best_sample, replay_case(replay, inputs, mutates))
    return Reply(
        "size" => size == 0 ? extent_of(inputs) : size, "time" => best.time, "bytes" => best.bytes,
        "first" => first_call, "answer" => result isa Union{Nothing,Missing,Bool} ? repr(result) : "",
        "mutates" => mutates || invokelatest(fingerprint, inputs) != before, "prints" => printed_bytes() > printed,
    )
end

function try_call(file::String, size::Int)::Reply
    replay = replay_on_trial(file)
    reply = invokelatest(try_call, replay, size)
    size == 0 && (reply["holds"] = invokelatest(assertion_holds, replay))
    return reply
end

VERBS["begin-trials"] = args -> begin_trials(args[1], args[2] == "true", args[3:end])
VERBS["try-call"] = args -> as_replay(() -> try_call(args[1], parse(Int, args[2])))
