# What a feature reports or holds, beyond its time. Each verb has a worker to itself.

"Why each of the probes that do not block the feature fails."
function probe_warnings(feature::Feature)::Reply
    warnings = Any[]
    for probe in feature.probes
        reason = probe.blocking ? nothing : run_probe(feature, probe)
        reason === nothing || push!(warnings, "the probe $(probe.id) did not pass: $reason")
    end
    return Reply("warnings" => warnings)
end

function numbers(record::Union{AbstractDict,NamedTuple})::Reply
    return Reply(string(name) => Float64(value) for (name, value) in pairs(record) if value isa Real)
end

"The columns of /proc/self/net/dev that are used, after the interface's name."
const INTERFACE_COLUMNS = (
    bytes_received=1, packets_received=2, discarded_received=4, bytes_sent=9, packets_sent=10, discarded_sent=12,
)

"The counters of each of this process's network interfaces."
function interfaces()::Dict{String,NamedTuple}
    Sys.islinux() || throw(Problem("unavailable", "the counters of network interfaces are read only on Linux"))
    found = Dict{String,NamedTuple}()
    for line in readlines("/proc/self/net/dev")[3:end]
        name, counts = rsplit(line, ':'; limit=2)
        found[strip(name)] = map(column -> parse(Float64, split(counts)[column]), INTERFACE_COLUMNS)
    end
    return found
end

"The interface with that name. For `auto` it is the busiest, and the loopback only if there is no other."
function choose_interface(name::String)::String
    known = interfaces()
    if lowercase(name) == "auto"
        return argmax(name -> (name != "lo", known[name].bytes_sent + known[name].bytes_received), collect(keys(known)))
    end
    haskey(known, name) ||
        throw(Problem("unavailable", "there is no network interface $name, only $(join(keys(known), ", "))"))
    return name
end

"In a new network namespace the loopback interface is down."
function loopback_up()::Reply
    set_flags, internet, datagram, up = 0x8914, 2, 2, 1
    # A `struct ifreq`: sixteen bytes of name, and then the flags.
    request = vcat(codeunits("lo"), zeros(UInt8, 14), reinterpret(UInt8, Cshort[up]), zeros(UInt8, 22))
    socket = ccall(:socket, Cint, (Cint, Cint, Cint), internet, datagram, 0)
    failed = ccall(:ioctl, Cint, (Cint, Culong, Ptr{UInt8}...), socket, set_flags, request) != 0
    failed && throw(Problem("unavailable", "the isolated network's loopback cannot be started: $(Libc.strerror())"))
    ccall(:close, Cint, (Cint,), socket)
    return Reply()
end

"""
Run a workload once to compile it, then `repetitions` times. The counters are those of
an interface, or with an empty name those that the workload returns.
"""
function network_counters(case::Case, repetitions::Int, interface::String)::Reply
    state, runs = as_user(case.prepare), Any[]
    isempty(interface) || (interface = choose_interface(interface))
    for _ in 0:repetitions
        before = isempty(interface) ? nothing : interfaces()[interface]
        started = time_ns()
        counters = as_user(case.operation, state)
        elapsed = time_ns() - started
        before === nothing || (counters = map(-, interfaces()[interface], before))
        counters isa Union{AbstractDict,NamedTuple} ||
            throw(Problem("wrong_answer", "a network workload must return a named tuple or dictionary of counters, not a $(typeof(counters))"))
        push!(runs, Reply("counters" => numbers(counters), "nanoseconds" => Float64(elapsed)))
    end
    return Reply("runs" => runs[2:end])
end

"The sum of some fields of a file in /proc, in bytes; `nothing` where there is no such file."
function process_bytes(file::String, fields::Regex)::Union{Float64,Nothing}
    isfile(file) || return nothing
    return 1024 * sum(found -> parse(Float64, found[1]), eachmatch(fields, read(file, String)); init=0.0)
end

"The memory that the process holds, and what the feature's own probe says that it holds outside Julia."
function holdings(feature::Feature, probe::Symbol)::Reply
    check = hook(feature, probe)
    external = check === nothing ? nothing : as_user(check)
    observed = external isa Union{AbstractDict,NamedTuple} && lowercase(string(entry(external, :status, ""))) ∉ ("unavailable", "unsupported", "missing")
    held = observed ? numbers(external) : Reply()
    held["rss"] = process_bytes("/proc/self/status", r"^VmRSS:\s*(\d+)"m)
    held["private"] = process_bytes("/proc/self/smaps_rollup", r"^Private_\w+:\s*(\d+)"m)
    held["peak_rss"] = something(process_bytes("/proc/self/status", r"^VmHWM:\s*(\d+)"m), Float64(Sys.maxrss()))
    held["clock"] = time_ns() / 1e9
    return held
end

function resource_envelope(feature::Feature, case::Case, samples::Int, probe::Symbol)::Reply
    # Compiling is not the workload's use of memory.
    sample(case, 1)
    holdings(feature, probe)
    before = holdings(feature, probe)
    for _ in 1:samples
        sample(case, 1)
    end
    return Reply("before" => before, "after" => holdings(feature, probe))
end

VERBS["probe-warnings"] = args -> probe_warnings(FEATURES[args[1]])
VERBS["network"] = args -> network_counters(workload(args[1]), parse(Int, args[2]), args[3])
VERBS["loopback-up"] = _ -> loopback_up()
VERBS["resources"] = args -> resource_envelope(FEATURES[args[1]], workload(args[1]), parse(Int, args[2]), Symbol(args[3]))
