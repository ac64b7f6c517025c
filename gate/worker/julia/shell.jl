# Not part of the runtime: `perfgate shell` includes it there, to hand a workload to the prompt.

"Bind the parts of a workload in `Main`, and return the lines that say how to use them."
function offer(case::Case)::Vector{String}
    Core.eval(Main, quote
        const setup = $(case.prepare)
        const operation = $(case.operation)
        state = setup()
    end)
    case.cleanup === nothing || atexit(() -> invokelatest(case.cleanup, latest(Main, :state)))
    return ["operation(state)  calls the timed code alone, as for @enter or @code_warntype", "state = setup()   makes a new state"]
end

offer(::Workload)::Vector{String} = String[]

function measure_once(work::Workload)::NamedTuple
    taken = invokelatest(sample, work, 1)
    return (; nanoseconds=taken.time, bytes=Int(taken.bytes), allocations=Int(taken.allocations))
end

"Follow the requests, then leave the package and the workload with that ID, if any, in `Main`."
function open_shell(requests::String, id::String, title::String)::Nothing
    for line in eachline(IOBuffer(requests))
        fields = parse_request(line)
        invokelatest(VERBS[fields[1]], fields[2:end])
    end
    Core.eval(Main, :(using $(Symbol(SUBJECT.id.name))))
    println(stderr, title)
    isempty(id) && return nothing
    work = workload(id)
    Core.eval(Main, :(workload() = $measure_once($work)))
    for line in ["workload()        runs it once, with its set-up and its check"; invokelatest(offer, work)]
        println(stderr, "  ", line)
    end
    return nothing
end
