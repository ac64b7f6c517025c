# A benchmark script is evaluated only to collect its group. Whatever it does to tune, run and save
# that group is left out, since every worker would pay for it.

"Whether a benchmark script is being evaluated."
const COLLECTING = Ref(false)

"The groups that the script asked to run."
const ASKED_TO_RUN = Any[]

const MEASURING_CALLS = (:run, :tune!, :warmup, :save)

"The options with which BenchmarkTools evaluates a benchmark as little as it can."
const ONE_SAMPLE = (samples=1, evals=1, gctrial=false, gcsample=false)

"Ends a script that has made its benchmarks and is about to run them."
struct Collected <: Exception end

"What a script calls in place of a function that has one of the names in `MEASURING_CALLS`."
function unless_collecting(f::F) where {F}
    COLLECTING[] && f isa Function || return f
    return f === run ? instead_of_run : nameof(parentmodule(f)) === :BenchmarkTools ? left_out : f
end

left_out(@nospecialize(subject), @nospecialize(others...); _...) = subject

function instead_of_run(@nospecialize(subject), @nospecialize(others...); options...)
    if !is_group(subject) && !is_from_benchmarktools(subject, :Benchmark)
        isempty(options) && return as_user(run, subject, others...)
        return as_user(Core.kwcall, values(options), run, subject, others...)
    end
    is_group(subject) && push!(ASKED_TO_RUN, subject)
    # The options of a warm-up say nothing of how the author measures.
    is_warm_up = get(options, :samples, 0) == 1 || sum(runs_left, READING; init=0) > 1
    is_warm_up || adopt_options!(subject, values(options))
    any(may_make_more, READING) || throw(Collected())
    # The script must go on, and may look at the results.
    return as_user(Core.kwcall, ONE_SAMPLE, run, subject)
end

"How many of a file's statements, from the one that it has reached, call `run`."
function runs_left(reading::Reading)::Int
    is_run(code::Expr)::Bool = code.head === :call && last_name(code.args[1]) === :run
    return count(statement -> find_expression(is_run, statement) !== nothing, statements_of(reading)[reading.begun:end])
end

"Make the options of a call of `run` the parameters of the benchmarks that it was to run."
function adopt_options!(@nospecialize(subject), @nospecialize(options::NamedTuple))::Nothing
    if is_group(subject)
        foreach(member -> adopt_options!(member, options), values(members_of(subject)))
    elseif is_from_benchmarktools(subject, :Benchmark)
        for name in (:evals, :samples, :gcsample)
            haskey(options, name) && setproperty!(parameters_of(subject), name, options[name])
        end
    end
    return nothing
end

"BenchmarkTools' macros that measure on the spot, for seconds each."
const MEASURING_MACROS = Symbol.(("@benchmark", "@btime", "@btimed", "@belapsed", "@ballocated", "@ballocations"))

"Make a call of one of those take a single sample, since the script may still use its result."
function measure_once!(call::Expr)::Expr
    is_replaced(@nospecialize(part))::Bool = Meta.isexpr(part, :(=)) && part.args[1] in keys(ONE_SAMPLE)
    kept = filter(!is_replaced, call.args[4:end])
    append!(resize!(call.args, 3), kept, Expr[Expr(:(=), name, value) for (name, value) in pairs(ONE_SAMPLE)])
    return call
end

"Whether `call` is of one of the `MEASURING_MACROS`, and not of another package's macro of that name."
function measures_on_the_spot(call::Expr)::Bool
    name = last_name(call.args[1])
    return name in MEASURING_MACROS && length(call.args) >= 3 && MARKED[] && !Meta.isexpr(call.args[3], :parameters) &&
        (call.args[1] !== name || !defines(Main, name) || nameof(parentmodule(latest(Main, name))) === :BenchmarkTools)
end

"Whether the statement that a file has reached, or a later one, may add to the suite."
function may_make_more(reading::Reading)::Bool
    rest = statements_of(reading)[reading.begun:end]
    # A plain `include` that is under way has nothing to add besides its own file.
    reading !== READING[end] && Meta.isexpr(rest[1], :call) && rest[1].args[1] === :include && popfirst!(rest)
    # A function that the statement under way calls has already made its benchmarks, unless a loop calls it again.
    repeats_maker(code::Expr)::Bool = code.head in (:for, :while, :generator, :do) && has_part(uses_maker, code)
    return any(statement -> has_part(adds_benchmarks, statement) || has_part(repeats_maker, statement), rest) ||
        any(statement -> has_part(uses_maker, statement), statements_of(reading)[(reading.begun + 1):end])
end

has_part(wanted::F, @nospecialize(code)) where {F} = find_expression(wanted, code) !== nothing

"The names of the script's functions that make benchmarks."
const MAKERS = Set{Symbol}()

uses_maker(code::Expr)::Bool = any(part -> last_name(part) in MAKERS, code.args)

function note_makers(@nospecialize(code))::Nothing
    code isa Expr || return nothing
    defines_method(code) || return foreach(note_makers, code.args)
    name = defined_name(code)
    name !== nothing && has_part(part -> adds_benchmarks(part) || uses_maker(part), code) && push!(MAKERS, name)
    return nothing
end

"The variable, or element of one, that `code` assigns or gives first to a function whose name ends in `!`."
function changed_by(code::Expr)
    code.head in (:(=), :.=, :+=, :*=, :|=, :&=) && return code.args[1]
    code.head === :call && endswith(string(last_name(code.args[1])), '!') || return nothing
    at = findnext(part -> !Meta.isexpr(part, :parameters), code.args, 2)
    return at === nothing ? nothing : code.args[at]
end

"The `a` of `a[i][j]` or `a.b`."
variable_of(@nospecialize(code)) = code isa Expr && code.head in (:ref, :.) ? variable_of(code.args[1]) : code

function adds_benchmarks(code::Expr)::Bool
    (is_macro(code, "@benchmarkable") || any(part -> part === :include, code.args)) && return true
    code.head === :call && last_name(code.args[1]) in (:tune!, :loadparams!) && return false
    name = variable_of(changed_by(code))
    return name === :SUITE || name isa Symbol && defines(Main, name) && has_benchmarks(latest(Main, name))
end

"""
Stands for `evals` that nobody chose. BenchmarkTools' own default is 1, which could not be told from
a 1 that the script assigns later. It runs a sample of this many evaluations as it would one of 1.
"""
const UNCHOSEN_EVALS = -1
const MARKED = Ref(false)

"Called for each package that loads, so that the default changes before the script can use or set it."
function mark_unchosen_evals(::Base.PkgId)::Nothing
    id = Base.PkgId(Base.UUID("6e4b80f9-dd63-53aa-95a3-0cdb28fa8baf"), "BenchmarkTools")
    if !MARKED[] && Base.root_module_exists(id)
        MARKED[] = true
        setfield!(latest(Base.root_module(id), :DEFAULT_PARAMETERS), :evals, UNCHOSEN_EVALS)
    end
    return nothing
end

"Evaluate a script, and return its suite."
function collect_suite(script::String, version::VersionNumber)
    # AirspeedVelocity defines this for its scripts. As an import, it yields to a script's own definition.
    Core.eval(Main, :(baremodule PerfgateGlobals
        export PACKAGE_VERSION
        const PACKAGE_VERSION = $version
    end))
    Core.eval(Main, :(using .PerfgateGlobals))
    mark_unchosen_evals(SUBJECT.id)
    push!(Base.package_callbacks, mark_unchosen_evals)
    COLLECTING[] = true
    value = nothing
    try
        value = include_script(Main, script)
    catch err
        while err isa LoadError
            err = err.error
        end
        err isa Collected || rethrow()
        empty!(READING)
    finally
        COLLECTING[] = false
    end
    defines(Main, :SUITE) && is_group(latest(Main, :SUITE)) && return latest(Main, :SUITE)
    return invokelatest(only_group, script, value)
end

"Whether `wanted` holds of a member of a group, at any depth."
holds(wanted::F, @nospecialize(group)) where {F} =
    any(member -> wanted(member) || is_group(member) && holds(wanted, member), values(members_of(group)))

is_benchmark(@nospecialize(member))::Bool = member isa ChairmarkLeaf || is_from_benchmarktools(member, :Benchmark)

has_benchmarks(@nospecialize(object))::Bool = is_group(object) && holds(is_benchmark, object)

"Add the groups among a module's globals to `groups`, and with `deep` those of the modules that it defines."
function find_groups!(groups::IdDict{Any,String}, scope::Module, prefix::String, deep::Bool)::Nothing
    for name in names(scope; all=true)
        value = isdefined(scope, name) ? getglobal(scope, name) : nothing
        if has_benchmarks(value)
            groups[value] = string(prefix, name)
        elseif deep && value isa Module && value !== scope && value !== Base && parentmodule(value) === scope
            find_groups!(groups, value, string(prefix, name, "."), deep)
        end
    end
    return nothing
end

"""
The one group of benchmarks that is in no other. It is looked for among the script's globals,
then the groups that it asked to run, then its value, and last in its modules.
"""
function only_group(script::String, @nospecialize(value))
    groups = IdDict{Any,String}()
    find_groups!(groups, Main, "", false)
    isempty(groups) && foreach(group -> groups[group] = "one that it runs", ASKED_TO_RUN)
    isempty(groups) && has_benchmarks(value) && return value
    isempty(groups) && find_groups!(groups, Main, "", true)
    outermost = Any[group for group in keys(groups) if !any(other -> holds(m -> m === group, other), keys(groups))]
    length(outermost) == 1 && return outermost[1]
    choices = join(sort!(String[groups[group] for group in outermost]), ", ", " and ")
    message = isempty(outermost) ? "the script must define a BenchmarkGroup, such as SUITE" :
        "the script has several groups, $choices; put those to measure in one that is named SUITE"
    throw(Problem("threw", message, script, 1))
end
