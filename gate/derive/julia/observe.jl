# Watches the sites as the tests run, and keeps the visits that ran the most of the wanted lines.

"Stands for the value of a name that has none."
struct Undefined end
const UNDEFINED = Undefined()

"The visits to a site with one set of types. The best of them is kept."
mutable struct Variant
    const number::Int
    visits::Int
    "The weight of the wanted lines that the best visit ran, and how often it ran them."
    best::Tuple{Int,Int}
end

"A site's visits in the part of the tests that is running."
mutable struct History
    visits::Int
    "The bytes that saving its variables has taken."
    saved::Int
    const variants::Dict{UInt,Variant}
end

"One evaluation of a site, as it began."
struct Visit
    site::Site
    scope::Module
    number::Int
    variant::Variant
    "How many visits, to any site, had begun."
    serial::Int
    values::Vector{Any}
    variables::Vector{Int}
    "The variables, serialised now if the call could change them."
    saved::Union{Vector{UInt8},Nothing}
    counters::Vector{UInt64}
end

"The part of the tests that is running."
mutable struct Pass
    const folder::String
    const deadline::Float64
    "With entries, only those visits are saved: each is a site's label and a number, and gives the file."
    const wanted::Dict{Tuple{String,Int},String}
    const histories::Dict{Int,History}
    const journal::IOStream
    serial::Int
    "Set when nothing more is to run."
    over::Bool
    failures::Int
end

const PASS = Ref{Pass}()

"Ends a pass from wherever the tests are."
struct Over <: Exception end

# Bounds on what one site may cost.
const MOST_VARIANTS, MOST_VISITS, MOST_BYTES = 12, 200, 8 << 20

function check_time(pass::Pass)::Nothing
    pass.over = pass.over || time() > pass.deadline
    pass.over && throw(Over())
    return nothing
end

function end_pass()::Nothing
    PASS[].over = true
    throw(Over())
end

function begin_testset()::Nothing
    check_time(PASS[])
    Random.seed!(1)
    return nothing
end

function survive(thrown)::Nothing
    (PASS[].over || thrown isa InterruptException) && throw(thrown)
    (PASS[].failures += 1) <= 20 && println(stderr, "A test threw: ", first(invokelatest(error_text, thrown), 300))
    return nothing
end

is_tests(scope::Module)::Bool = Base.moduleroot(scope) === Main

"Whether a name's value is the test's own data. Any other is found again by its name."
function is_variable(scope::Module, name::Symbol, value)::Bool
    value === UNDEFINED && return false
    isdefined(scope, name) && getglobal(scope, name) === value || return true
    return is_tests(which(scope, name)) && !(isconst(scope, name) && value isa Union{Function,Type,Module})
end

is_frozen(value)::Bool = isbits(value) || value isa Union{String,Symbol,Type,Module}

"The values, serialised, or no bytes if they cannot be."
function serialised(values::Vector{Any})::Vector{UInt8}
    io = IOBuffer(; maxsize=MOST_BYTES)
    try
        Serialization.serialize(io, values)
    catch err
        err isa InterruptException && rethrow()
        return UInt8[]
    end
    return position(io) < MOST_BYTES ? take!(io) : UInt8[]
end

function enter(index::Int, scope::Module, values...)::Union{Visit,Nothing}
    # The recorder's own state is not shared between threads.
    Threads.threadid() == 1 || return nothing
    pass = PASS[]
    (pass.serial += 1) % 64 == 0 && check_time(pass)
    history = get!(() -> History(0, 0, Dict{UInt,Variant}()), pass.histories, index)
    history.visits += 1
    types = UInt(0)
    for i in 1:nfields(values)
        value = getfield(values, i)
        types = hash(objectid(value isa Type ? value : typeof(value)), types)
    end
    if !haskey(history.variants, types)
        length(history.variants) < MOST_VARIANTS || return nothing
        history.variants[types] = Variant(length(history.variants) + 1, 0, (0, 0))
    end
    variant, site = history.variants[types], SITES[index]
    variant.visits += 1
    watched = variant.visits <= MOST_VISITS && history.saved < MOST_BYTES || ispow2(variant.visits)
    (isempty(pass.wanted) ? watched : haskey(pass.wanted, (site.label, history.visits))) || return nothing
    listed = Any[getfield(values, i) for i in 1:nfields(values)]
    return invokelatest(begin_visit, site, scope, history, variant, listed)::Visit
end

function begin_visit(site::Site, scope::Module, history::History, variant::Variant, values::Vector{Any})::Visit
    variables = Int[i for i in eachindex(values) if is_variable(scope, site.names[i], values[i])]
    saved = all(is_frozen, values[variables]) ? nothing : serialised(values[variables])
    history.saved += saved === nothing ? 0 : isempty(saved) ? MOST_BYTES : length(saved)
    return Visit(site, scope, history.visits, variant, PASS[].serial, values, variables, saved, Counters.now())
end

"The identities of the package's answers, which another side must get for itself."
const ANSWERS = Set{UInt}()

function leave(visit::Union{Visit,Nothing}, result)
    visit === nothing || invokelatest(end_visit, PASS[], visit, result)
    return result
end

function end_visit(pass::Pass, visit::Visit, result)::Nothing
    if !isempty(pass.wanted)
        save(visit, pop!(pass.wanted, (visit.site.label, visit.number)))
        pass.over = isempty(pass.wanted)
        return check_time(pass)
    end
    # A call of a helper that has tests is no call of the package.
    pass.serial - visit.serial <= visit.site.parts || return nothing
    lines, work, (weight, wanted_work) = Counters.since(visit.counters)
    work > 0 && ismutable(result) && !(result isa Union{Type,Symbol}) && push!(ANSWERS, objectid(result))
    best = visit.variant.best
    weight > best[1] || weight == best[1] > 0 && wanted_work >= 2best[2] || return nothing
    visit.variant.best = (weight, wanted_work)
    site = visit.site
    file = joinpath(pass.folder, string(hash((site.label, visit.variant.number)); base=16))
    entry = save(visit, file)
    merge!(entry, Reply(
        "label" => site.label, "variant" => visit.variant.number, "visit" => visit.number, "recording" => file,
        "file" => site.file, "line" => site.line,
        "comparison" => site.assertion === :result && site.code.args[1] in COMPARISONS,
        "asserted" => site.assertion !== nothing, "lines" => lines, "work" => work,
    ))
    # The journal outlives a test that hangs or ends the process.
    text = IOBuffer()
    write_json(text, entry)
    println(pass.journal, String(take!(text)))
    flush(pass.journal)
    return nothing
end
