# Test items are found by parsing, as TestItemRunner finds them: the macros
# themselves expand to nothing.

include("itemrunner.jl")

"The code of an item or of one of its setups."
struct Block
    file::String
    line::Int
    statements::Vector{Any}
end

struct Item <: Workload
    name::String
    block::Block
    tags::Vector{Symbol}
    setups::Vector{Symbol}
    default_imports::Bool
    skip::Any
end

mutable struct Setup
    const block::Block
    "A snippet is evaluated in every item; anything else once, as a module."
    const snippet::Bool
    evaluated::Union{Module,Nothing}
end

const SETUPS = Dict{Symbol,Setup}()

malformed(block::Block, message::String) = throw(Problem("threw", message, block.file, block.line))

function symbols(@nospecialize(list), block::Block, keyword::Symbol)::Vector{Symbol}
    Meta.isexpr(list, :vect) || malformed(block, "`$keyword` must be a literal vector")
    names = Any[name isa QuoteNode ? name.value : name for name in list.args]
    all(name -> name isa Symbol, names) || malformed(block, "`$keyword` must hold only names")
    return Vector{Symbol}(names)
end

function declare_item(arguments::Vector{Any}, block::Block, prefix::String)::Reply
    name = Meta.isexpr(arguments[1], :string) ? arguments[1].args[1] : arguments[1]
    name isa String || malformed(block, "a test item's name must be a string")
    tags, setups, default_imports, skip = Symbol[], Symbol[], true, false
    for option in arguments[2:(end - 1)]
        Meta.isexpr(option, :(=), 2) || malformed(block, "a test item's options must be written `name=value`")
        keyword, value = option.args
        keyword === :tags && (tags = symbols(value, block, :tags))
        keyword === :setup && (setups = symbols(value, block, :setup))
        keyword === :default_imports && (default_imports = value !== false)
        keyword === :skip && (skip = value)
    end
    id, repeat = prefix * name, 1
    while haskey(WORKLOADS, id)
        id = string(prefix, name, "#", repeat += 1)
    end
    WORKLOADS[id] = Item(name, block, tags, setups, default_imports, skip)
    return Reply(
        "id" => id, "name" => name, "line" => block.line, "tags" => Any[String(tag) for tag in tags],
        "verified" => any(statement -> find_expression(is_test, statement) !== nothing, block.statements),
    )
end

"Whether `code` is an assertion that can fail: `@test`, `@inferred`, or one such as `@test_throws`."
function is_test(code::Expr)::Bool
    name = code.head === :macrocall ? String(something(last_name(code.args[1]), :none)) : ""
    return name in ("@test", "@inferred") || startswith(name, "@test_") && !(name in ("@test_skip", "@test_broken"))
end

function scan!(found::Reply, @nospecialize(code), file::String, prefix::String)::Nothing
    code isa Expr || return nothing
    if code.head === :toplevel || code.head === :block || code.head === :module
        for part in code.args
            scan!(found, part, file, prefix)
        end
    end
    code.head === :macrocall || return nothing
    form, arguments = code.args[1], code.args[3:end]
    form isa GlobalRef && form.name === Symbol("@doc") && return scan!(found, arguments[end], file, prefix)
    form in (Symbol("@testitem"), Symbol("@testmodule"), Symbol("@testsnippet"), Symbol("@testsetup")) || return nothing
    if form === Symbol("@testsetup") && length(arguments) == 1 && Meta.isexpr(arguments[1], :module)
        arguments = arguments[1].args[(end - 1):end]
    end
    well_formed = length(arguments) >= 2 && Meta.isexpr(arguments[end], :block)
    block = Block(file, (code.args[2]::LineNumberNode).line, well_formed ? arguments[end].args : Any[])
    well_formed || malformed(block, "$form needs a name and a `begin ... end` block")
    if form === Symbol("@testitem")
        push!(found["items"]::Vector{Any}, declare_item(arguments, block, prefix))
    else
        arguments[1] isa Symbol || malformed(block, "the name after $form must be an identifier")
        SETUPS[arguments[1]] = Setup(block, form === Symbol("@testsnippet"), nothing)
        found["setups"] = true
    end
    return nothing
end

"Declare the items and setups in the file `source` as if that stood at `file`."
function declare_items(source::String, file::String, prefix::String)::Reply
    found = Reply("items" => Any[], "setups" => false)
    share_environment()
    scan!(found, relocate!(Meta.parseall(read(source, String); filename=file)), file, prefix)
    return found
end

function run_block(scope::Module, block::Block, soft::Bool=false)::Nothing
    # Macros may change the code that they expand, and a snippet runs many times.
    code = copy(Expr(:toplevel, block.statements...))
    soft && map!(in_soft_scope, code.args, code.args)
    task_local_storage(() -> Core.eval(scope, code), :SOURCE_PATH, as_input(block.file))
    return nothing
end

"Setup modules are named inside this one, so that one can import another as `..Name`."
function setup_home()::Module
    defines(Main, :PerfgateSetups) || Core.eval(Main, :(module PerfgateSetups end))
    return latest(Main, :PerfgateSetups)
end

"Throw unless the package's own tests would run the item."
function check_wanted(item::Item)::Nothing
    skip = item.skip
    # ReTestItems has the condition quoted, so it is evaluated twice.
    for _ in 1:2
        skip isa Bool || (skip = Core.eval(fresh_module(:Skip), skip))
    end
    skip isa Bool || malformed(item.block, "`skip` must give true or false")
    skip && throw(Problem("skipped", "the item is marked as skipped"))
    passes_filter(item.block.file, item.name, item.tags) ||
        throw(Problem("skipped", "the filter in test/runtests.jl leaves the item out"))
    return nothing
end

function run_item(item::Item)::Nothing
    scope = fresh_module(:Item)
    for name in item.setups
        haskey(SETUPS, name) || malformed(item.block, "the setup $name is not defined")
        setup = SETUPS[name]
        if !setup.snippet && setup.evaluated === nothing
            evaluated = Core.eval(setup_home(), :(module $name end))
            run_block(evaluated, setup.block)
            setup.evaluated = evaluated
        end
    end
    item.default_imports && Core.eval(scope, :(using Test, $(Symbol(SUBJECT.id.name))))
    for name in item.setups
        SETUPS[name].snippet ? run_block(scope, SETUPS[name].block) : Core.eval(scope, :(using Main.PerfgateSetups.$name))
    end
    run_block(scope, item.block, RUNNER.soft_scope)
    return nothing
end

"A test set of the user's own type need not keep its results. It is then for that to report to its parent."
function results_of(Test::Module, @nospecialize(testset))
    return testset isa Test.DefaultTestSet || hasfield(typeof(testset), :results) ? getfield(testset, :results) : ()
end

"Call `f` with `testset` as the one that records tests."
function with_testset(@nospecialize(f), Test::Module, @nospecialize(testset))
    # Julia 1.13 has this macro in place of the two functions.
    if defines(Test, Symbol("@with_testset"))
        return Core.eval(Test, :(@with_testset $testset $f()))
    end
    invokelatest(Test.push_testset, testset)
    try
        return f()
    finally
        invokelatest(Test.pop_testset)
    end
end

"Throw the first failure or error in a test set or in those inside it."
function check_results(Test::Module, @nospecialize(testset))::Nothing
    for result in results_of(Test, testset)
        if result isa Test.Fail || result isa Test.Error
            cause = result isa Test.Fail ? "wrong_answer" : "threw"
            throw(Problem(cause, sprint(show, result), string(result.source.file), result.source.line))
        end
        result isa Test.AbstractTestSet && check_results(Test, result)
    end
    return nothing
end

struct TimedItem <: Function
    item::Item
end

function (timed::TimedItem)()::Sample
    Base.cumulative_compile_timing(true)
    before, compiled, started = Base.gc_num(), Base.cumulative_compile_time_ns()[1], time_ns()
    try
        run_item(timed.item)
        return sample_of(time_ns() - started, before, 1, Base.cumulative_compile_time_ns()[1] - compiled)
    finally
        Base.cumulative_compile_timing(false)
    end
end

precompile(Tuple{TimedItem})

function sample(item::Item, ::Int)::Sample
    Test = stdlib("Test", "8dfed614-e22c-5e08-85e1-65c5234f0b40")
    testset = invokelatest(Test.DefaultTestSet, item.name)
    taken = cd(mkpath(dirname(as_input(item.block.file)))) do
        check_wanted(item)
        with_testset(TimedItem(item), Test, testset)::Sample
    end
    invokelatest(check_results, Test, testset)
    return taken
end

VERBS["items"] = args -> declare_items(args[1], args[2], args[3])
