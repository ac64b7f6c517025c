# Prints all that perfgate relies on in BenchmarkTools, so that the stand-in can be compared with the real package.
using BenchmarkTools
using BenchmarkTools: Benchmark, Parameters, SampleResult, DEFAULT_PARAMETERS

fields(object::Any)::Vector = [name => getfield(object, name) for name in fieldnames(typeof(object))]

println(fieldnames(Benchmark), fieldnames(BenchmarkGroup), fieldtypes(BenchmarkGroup), SampleResult)
println(fields(DEFAULT_PARAMETERS))
println(fields(params(@benchmarkable 1 evals = 1 samples = 7 time_tolerance = 0.2 gcsample = true)))

group = BenchmarkGroup(["tag"])
for key in (1, "1", :name, Float64, (2, "x"))
    group["made on the way"][key] = 0
end
addgroup!(group, "added", ["inner"])
println(group.tags, group["added"].tags, sort([repr(key) for (key, _) in group["made on the way"]]))

# The arguments that define a benchmark, by position.
definition(code::Any) = code isa Expr && code.head === :block ? definition(code.args[end]) : code
call = definition(@macroexpand @benchmarkable f(x, $(1 + 1)) setup = (x = 3) teardown = g(x))
scope, _, prepared, quoted, values, timed, setup, teardown, parameters = map(eval, call.args[2:end])
println(call.args[1], " ", scope, prepared, typeof(quoted), values, timed.args == [:f, :x, only(quoted)])
println(setup, " ", teardown, " ", typeof(parameters))

const EVENTS = Char[]
sizehint!(EVENTS, 1000)
benchmark = @benchmarkable (push!($EVENTS, 'e'); Ref(x)) setup = (push!(EVENTS, 's'); x = 1) teardown = push!(EVENTS, 't')
events()::String = String(splice!(EVENTS, eachindex(EVENTS)))

result = Ref{SampleResult}()
benchmark.params.evals = 3
for _ in 1:2
    println(benchmark.samplefunc(benchmark.quote_vals, benchmark.params, result, nothing), " ", events())
end
println(result[][1] > 0, result[][3:4], occursin("##core#", string(code_lowered(benchmark.samplefunc))))

best = minimum(run(benchmark; samples=1, evals=2, gctrial=false, warmup=false))
println(events(), " ", time(best) > 0, " ", gctime(best) >= 0, " ", memory(best), " ", allocs(best))
run(benchmark; samples=2, evals=1, gctrial=false)
println(events())

loadparams!(benchmark, Parameters(; evals=5, samples=9), :evals)
println(fields(params(benchmark)))
DEFAULT_PARAMETERS.evals = -1
println(fields(params(@benchmarkable 1)), params(tune!(@benchmarkable 1 evals = 4)).evals)
