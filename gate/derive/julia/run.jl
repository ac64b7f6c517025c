# Runs the tests in parts, so that the likeliest can go first: runtests.jl without the files of tests
# that it includes, each of those, the test items of a file, its doctests, or its precompile workloads.

"Where a file of tests was included, and how things stood then."
struct Inclusion
    scope::Module
    folder::String
    environment::Dict{String,String}
end

"The files of tests that have been included and not run."
const POSTPONED = Dict{String,Inclusion}()

"Whether a file's tests are passed over, and only its definitions are evaluated."
const DEFINING = Ref(false)

function run_statements(scope::Module, cursor::Cursor, statements::Vector{Any}; soft::Bool=false)::Nothing
    for code in statements
        code isa LineNumberNode && (cursor.line = code.line)
        code isa Expr || continue
        check_time(PASS[])
        try
            if code.head in (:toplevel, :block) || macro_name(code) == "@doc" && isexpr(code.args[end], :module)
                run_statements(scope, cursor, code.head === :macrocall ? code.args[end:end] : code.args; soft)
            elseif code.head === :module
                run_statements(scope_at([path_of(scope); code.args[end - 1]]), cursor, code.args[end].args)
            elseif code.head in (:using, :import) && length(code.args) > 1
                run_statements(scope, cursor, Any[single_imports(code)...])
            elseif !DEFINING[] || only_defines(code)
                place = LineNumberNode(cursor.line, cursor.file)
                rewritten = walk(cursor, relocate!(without_inferred(code)), true)
                Core.eval(scope, Expr(:toplevel, place, soft ? in_soft_scope(rewritten) : rewritten))
            end
        catch err
            survive(err)
            has(is_guard, code) && !runs_tests(code) && end_pass()
        end
    end
    return nothing
end

"Whether a statement has no effect that evaluating it twice would repeat."
only_defines(code::Expr)::Bool =
    code.head in (:using, :import) || is_method(code) || code.head !== :const && is_definition(code, true)

"Whether evaluating code runs a test, which defining a function does not."
runs_tests(code)::Bool =
    code isa Expr && !is_method(code) && code.head !== :macro && (is_testing(code) || any(runs_tests, code.args))

parsed(source::String, file::String)::Expr = Meta.parseall(read(source, String); filename=file)

function run_file(scope::Module, source::String, wrapped::Bool=false)::Nothing
    file = as_checked_out(source)
    task_local_storage(:SOURCE_PATH, source) do
        run_statements(scope, Cursor(file, 1, Dict{String,Int}(), wrapped), parsed(source, file).args)
    end
    return nothing
end

"""
Stands for `include`. A file that runs tests is postponed, though later ones may use what it
defines. One that is `wrapped` must run now, while whatever was set up for it lasts.
"""
function include_tests(scope::Module, path::AbstractString, wrapped::Bool)::Nothing
    source = as_input(abspath(dirname(get(task_local_storage(), :SOURCE_PATH, "")), path))
    postponed = !wrapped && runs_tests(parsed(source, source)) && !haskey(POSTPONED, as_checked_out(source))
    postponed && (POSTPONED[as_checked_out(source)] = Inclusion(scope, pwd(), Dict{String,String}(ENV)))
    defining = DEFINING[]
    DEFINING[] = defining || postponed
    try
        run_file(scope, source, wrapped)
    finally
        DEFINING[] = defining
    end
    return nothing
end

"A module for the code at a place, whose name is the same on every side."
scope_for(cursor::Cursor)::Module =
    scope_at([Symbol("Tests_", string(hash((basename(cursor.file), cursor.line)); base=36))])

imported(names::Symbol...)::Expr = Expr(:using, Any[Expr(:., name) for name in names]...)

"Run the body of a `@safetestset`."
run_apart(body, cursor::Cursor)::Nothing = run_statements(scope_for(cursor), cursor, Any[imported(:Test), body])

function run_items(source::String, file::String, setup_sources::Vector{String})::Nothing
    for other in setup_sources
        invokelatest(declare_items, other, other, "setups $other")
    end
    labels = Dict{String,Int}()
    for found in declare_items(source, file, "recorded $file ")["items"]
        item = WORKLOADS[found["id"]]
        try
            check_wanted(item)
            run_item(item, Cursor(file, item.block.line, labels))
        catch err
            survive(err)
        end
    end
    return nothing
end

function run_item(item, cursor::Cursor)::Nothing
    scope = scope_for(cursor)
    item.default_imports && run_statements(scope, cursor, Any[imported(:Test, Symbol(SUBJECT.id.name))])
    for name in item.setups
        setup, home = SETUPS[name], [:PerfgateSetups, name]
        if setup.snippet || !defines(scope_at(home[1:1]), name)
            run_statements(setup.snippet ? scope : scope_at(home), Cursor(setup.block.file), setup.block.statements)
        end
        setup.snippet || run_statements(scope, cursor, Any[Expr(:using, Expr(:., :Main, home...))])
    end
    task_local_storage(:SOURCE_PATH, as_input(cursor.file)) do
        run_statements(scope, cursor, item.block.statements; soft=RUNNER.soft_scope)
    end
    return nothing
end

"Run a file's doctests, which come as three fields a statement: the line of its session, its own line, and its text."
function run_doctests(file::String, fields::Vector{String})::Nothing
    labels, begun = Dict{String,Int}(), Module[]
    for (session, line, text) in Iterators.partition(fields, 3)
        scope, cursor = scope_for(Cursor(file, parse(Int, session))), Cursor(file, parse(Int, line), labels)
        scope in begun || run_statements(push!(begun, scope)[end], cursor, Any[imported(Symbol(SUBJECT.id.name))])
        run_statements(scope, cursor, Meta.parseall("\n"^(cursor.line - 1) * text; filename=file).args; soft=true)
    end
    return nothing
end

"Run the PrecompileTools workloads in `code`, with the package's own names in scope."
function run_precompile_workloads(cursor::Cursor, code)::Nothing
    code isa Expr || return nothing
    if macro_name(code) in ("@setup_workload", "@compile_workload")
        cursor.line = code.args[2].line
        package = Symbol(SUBJECT.id.name)
        is_own(name::Symbol)::Bool = name !== package && defines(load_subject(), name) && !isdefined(Base, name)
        own = filter(is_own, names_in(code))
        imports = Any[Expr(:using, Expr(:(:), Expr(:., package), Expr(:., name))) for name in own]
        run_statements(scope_for(cursor), cursor, Any[imported(package); imports; code])
    else
        foreach(part -> run_precompile_workloads(cursor, part), code.args)
    end
    return nothing
end

"Run a file as things stood when it was included. A worker that has not seen that must not run it."
function run_postponed(file::String)::Nothing
    haskey(POSTPONED, file) || end_pass()
    inclusion = POSTPONED[file]
    foreach(name -> haskey(inclusion.environment, name) || delete!(ENV, name), collect(keys(ENV)))
    foreach(pair -> ENV[pair.first] = pair.second, inclusion.environment)
    return cd(() -> run_file(inclusion.scope, as_input(file)), inclusion.folder)
end

"Run one part. `source` is the leading candidate's copy of `file`."
function run_part(kind::String, file::String, source::String, fields::Vector{String})::Nothing
    kind == "root" && return run_file(Main, as_input(file))
    kind == "tests" && return run_postponed(file)
    kind == "items" && return run_items(source, file, fields)
    kind == "doctests" && return run_doctests(file, fields)
    return run_precompile_workloads(Cursor(file), parsed(source, file))
end

"The visits that the next pass is to save."
const WANTED = Dict{Tuple{String,Int},String}()

function record(folder::String, seconds::Float64, part::Vector{String})::Reply
    load_subject()
    share_environment()
    journal = open(joinpath(folder, "journal"), "w")
    pass = PASS[] = Pass(folder, time() + seconds, copy(WANTED), Dict{Int,History}(), journal, 0, false, 0)
    empty!(WANTED)
    Random.seed!(1)
    try
        cd(() -> run_part(part[1], part[2], part[3], part[4:end]), tests_folder())
    catch err
        pass.over || survive(err)
    finally
        close(journal)
    end
    return Reply("postponed" => Any[keys(POSTPONED)...], "cut" => pass.over)
end

function count_lines(file::String, weights::String)::Reply
    Counters.add(file, weights) || throw(Problem("unavailable", "Julia $VERSION does not show its coverage counters"))
    return Reply()
end

VERBS["count-lines"] = args -> count_lines(args[1], args[2])
VERBS["want-visit"] = args -> (WANTED[(args[1], parse(Int, args[2]))] = args[3]; Reply())
VERBS["record"] = args -> record(args[1], parse(Float64, args[2]), args[3:end])
