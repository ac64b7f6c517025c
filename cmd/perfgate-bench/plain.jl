# Prints the mean nanoseconds of a call in a plain loop, with its last collection.
# The arguments are the name of a change, and the seconds for which to loop.
import Corpus

function loop(work::F, input, calls::Int)::Nothing where {F}
    for _ in 1:calls
        Base.donotdelete(work(Base.compilerbarrier(:const, input)))
    end
    return nothing
end

function mean_time(work::F, input, seconds::Float64)::Float64 where {F}
    loop(work, input, 3)
    GC.gc(false)
    calls, started = 0, time_ns()
    while time_ns() - started < 1e9 * seconds
        loop(work, input, 20)
        calls += 20
    end
    GC.gc(false)
    return (time_ns() - started) / calls
end

change = getfield(Corpus, Symbol(ARGS[1]))
print(mean_time(change.work, change.input(), parse(Float64, ARGS[2])))
