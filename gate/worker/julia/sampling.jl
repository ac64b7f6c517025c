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

"This thread's page faults so far, and the times that it has blocked, on 64-bit Linux."
function faults_and_blocks()::Tuple{Int,Int}
    @static Sys.islinux() && Int === Int64 && ccall(:getrusage, Cint, (Cint, Ptr{Int64}), 1, USAGE) # RUSAGE_THREAD
    return USAGE[9], USAGE[17]
end

"Take `samples` samples after `unmeasured` others, and reply with their mean."
function turn(work::Workload, evals::Int, samples::Int, unmeasured::Int, seed::Int)::Reply
    Random.seed!(seed)
    forks = current_task().rngState4
    for _ in 1:unmeasured
        sample(work, evals)
    end
    time = gc_time = bytes = allocations = compile_time = 0.0
    Base.cumulative_compile_timing(true)
    heap, compiled = Base.gc_num(), Base.cumulative_compile_time_ns()[1]
    usage = faults_and_blocks()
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
    faults, blocks = faults_and_blocks() .- usage
    growth = Base.GC_Diff(Base.gc_num(), heap)
    Base.cumulative_compile_timing(false)
    return Reply(
        "time" => time / samples, "gc_time" => gc_time / samples, "compile_time" => compile_time / samples,
        "bytes" => bytes / samples, "allocations" => allocations / samples,
        "allocated" => Float64(growth.allocd), "collections" => Int(growth.pause), "faults" => faults, "blocks" => blocks,
        "compiled" => Base.cumulative_compile_time_ns()[1] != compiled,
        # Making a task changes this part of its parent's random state.
        "tasks" => current_task().rngState4 != forks,
        "wall" => wall, "waited" => waited, "timed" => time * evals,
    )
end

"Take a turn, and say that it ran tasks only if it also gave way to them: seeding changes the random state too."
function watched_turn(work::Workload, evals::Int, samples::Int, unmeasured::Int, seed::Int)::Reply
    waiting = schedule(Task(Returns(nothing)))
    reply = invokelatest(turn, work, evals, samples, unmeasured, seed)::Reply
    reply["tasks"] = reply["tasks"]::Bool && istaskdone(waiting)
    wait(waiting)
    return reply
end

function turn(args::Vector{String})::Reply
    evals, samples, unmeasured, seed = (parse(Int, args[i]) for i in 2:5)
    work = workload(args[1])
    "collect" in args[6:end] && GC.gc(false)
    "shift" in args[6:end] && shift_collections()
    return invokelatest("watch" in args[6:end] ? watched_turn : turn, work, evals, samples, unmeasured, seed)
end

"Collect garbage, and reply with the time that it took and the part of that which went to finalizers."
function collect_garbage(full::Bool)::Reply
    paused, watch = Base.gc_num().total_time, Stopwatch()
    GC.gc(full)
    wall, waited = lap(watch)
    finalizing = max(wall - (Base.gc_num().total_time - paused), 0.0)
    return Reply("time" => wall - waited, "finalizing" => finalizing * (1 - waited / wall))
end

"Have glibc keep the memory that is freed from now on, so that a turn after a collection meets no fresh page."
function keep_memory()::Reply
    kept = false
    @static if Sys.islinux() && endswith(Sys.MACHINE, "gnu")
        trim_threshold, mmap_threshold = -1, -3
        kept = ccall(:mallopt, Cint, (Cint, Cint), trim_threshold, 256 << 20) == 1 &&
               ccall(:mallopt, Cint, (Cint, Cint), mmap_threshold, 32 << 20) == 1
    end
    return Reply("kept" => kept)
end

VERBS["turn"] = turn
VERBS["collect"] = args -> collect_garbage(args[1] == "true")
VERBS["keep-memory"] = _ -> keep_memory()
