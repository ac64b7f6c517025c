"Anything with a method of `sample`."
abstract type Workload end

"The cost of one evaluation, in nanoseconds, bytes and allocations. `time` includes `gc_time`."
struct Sample
    time::Float64
    gc_time::Float64
    bytes::Float64
    allocations::Float64
    compile_time::Float64
end

"""
    sample(workload, evals) -> Sample

Set up, time `evals` evaluations together, check and tear down.
"""
function sample end

"The declared workloads by ID. A function stands for one that is made on first use."
const WORKLOADS = Dict{String,Union{Workload,Function}}()

function workload(id::String)::Workload
    found = get(WORKLOADS, id, nothing)
    found === nothing && throw(Problem("absent", "the suite does not declare it in every process"))
    found isa Workload && return found
    shift_heap()
    return WORKLOADS[id] = invokelatest(found)::Workload
end

function sample_of(elapsed::UInt64, before::Base.GC_Num, evals::Int, compile_time::UInt64=UInt64(0))::Sample
    gc = Base.GC_Diff(Base.gc_num(), before)
    return Sample(elapsed / evals, gc.total_time / evals, fld(gc.allocd, evals), fld(Base.gc_alloc_count(gc), evals), compile_time)
end

const SCHEDSTAT = Ref{Cint}(-1)
const SCHEDSTAT_TEXT = zeros(UInt8, 96)

function open_schedstat()::Nothing
    # With more threads, the first one's wait says little about the workload's.
    if Sys.islinux() && Threads.nthreads() == 1
        SCHEDSTAT[] = ccall(:open, Cint, (Cstring, Cint, Cint...), "/proc/thread-self/schedstat", Base.Filesystem.JL_O_CLOEXEC)
    end
    return nothing
end

"Nanoseconds for which this thread was ready to run while another had the processor."
function time_kept_waiting()::UInt64
    SCHEDSTAT[] < 0 && return 0
    size = ccall(:pread, Cssize_t, (Cint, Ptr{UInt8}, Csize_t, Int64), SCHEDSTAT[], SCHEDSTAT_TEXT, length(SCHEDSTAT_TEXT), 0)
    field, value = 1, UInt64(0)
    for i in 1:size
        byte = SCHEDSTAT_TEXT[i]
        byte == UInt8(' ') ? (field += 1) : field == 2 && (value = 10value + (byte - UInt8('0')))
    end
    return value
end

struct Stopwatch
    started::UInt64
    waited::UInt64
end

# The clock is read first and last, so every wait that is counted lies within its time.
Stopwatch() = Stopwatch(time_ns(), time_kept_waiting())

"Nanoseconds since the start, and how many of them went to other processes."
function lap(watch::Stopwatch)::Tuple{Float64,Float64}
    waited = time_kept_waiting() - watch.waited
    wall = time_ns() - watch.started
    return wall, min(waited, wall)
end

function running_time(watch::Stopwatch)::Float64
    wall, waited = lap(watch)
    return wall - waited
end

const USAGE = zeros(Int64, 18)

"The page faults of this process so far, on 64-bit Linux."
function page_faults()::Int
    @static Sys.islinux() && Int === Int64 && ccall(:getrusage, Cint, (Cint, Ptr{Int64}), 0, USAGE)
    return USAGE[9]
end

"Take `samples` samples after `unmeasured` others, and reply with their mean."
function turn(work::Workload, evals::Int, samples::Int, unmeasured::Int, seed::Int)::Reply
    for _ in 1:unmeasured
        sample(work, evals)
    end
    Random.seed!(seed)
    time = gc_time = bytes = allocations = compile_time = 0.0
    collections, faults = Base.gc_num().pause, page_faults()
    watch = Stopwatch()
    for _ in 1:samples
        taken = sample(work, evals)::Sample
        time += taken.time
        gc_time += taken.gc_time
        bytes += taken.bytes
        allocations += taken.allocations
        compile_time += taken.compile_time
    end
    wall, waited = lap(watch)
    return Reply(
        "time" => time / samples, "gc_time" => gc_time / samples, "compile_time" => compile_time / samples,
        "bytes" => bytes / samples, "allocations" => allocations / samples,
        "collections" => Int(Base.gc_num().pause - collections), "faults" => page_faults() - faults,
        "wall" => wall, "waited" => waited, "timed" => time * evals,
    )
end

function turn(args::Vector{String})::Reply
    evals, samples, unmeasured, seed = (parse(Int, args[i]) for i in 2:5)
    work = workload(args[1])
    "collect" in args[6:end] && GC.gc(false)
    return invokelatest(turn, work, evals, samples, unmeasured, seed)
end

function collect_garbage(full::Bool)::Reply
    watch = Stopwatch()
    GC.gc(full)
    return Reply("time" => running_time(watch))
end

VERBS["turn"] = turn
VERBS["collect"] = args -> collect_garbage(args[1] == "true")
