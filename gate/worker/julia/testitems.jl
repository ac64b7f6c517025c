# Test items are found by parsing, as TestItemRunner finds them: the macros
# themselves expand to nothing.

"The code of an item or of one of its setups."
struct Block
    file::String
    line::Int
    statements::Vector{Any}
end

struct Item <: Workload
    name::String
    block::Block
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
    WORKLOADS[id] = Item(name, block, setups, default_imports, skip)
    return Reply("id" => id, "name" => name, "line" => block.line, "tags" => Any[String(tag) for tag in tags])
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
    scan!(found, Meta.parseall(read(source, String); filename=file), file, prefix)
    return found
end

function run_block(scope::Module, block::Block)::Nothing
    storage = task_local_storage()
    previous = get(storage, :SOURCE_PATH, nothing)
    storage[:SOURCE_PATH] = block.file
    try
        # Macros may change the code that they expand, and a snippet runs many times.
        Core.eval(scope, copy(Expr(:toplevel, block.statements...)))
    finally
        storage[:SOURCE_PATH] = previous
    end
    return nothing
end

"Setup modules are named inside this one, so that one can import another as `..Name`."
function setup_home()::Module
    defines(Main, :PerfgateSetups) || Core.eval(Main, :(module PerfgateSetups end))
    return latest(Main, :PerfgateSetups)
end

function run_item(item::Item)::Nothing
    scope = fresh_module(:Item)
    skip = item.skip isa Bool ? item.skip : Core.eval(scope, item.skip)
    skip isa Bool || malformed(item.block, "`skip` must give true or false")
    skip && throw(Problem("skipped", "the item is marked as skipped"))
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
    run_block(scope, item.block)
    return nothing
end

"Throw the first failure or error in a test set or in those inside it."
function check_results(Test::Module, @nospecialize(testset))::Nothing
    for result in field(testset, :results, Any[])
        if result isa Test.Fail || result isa Test.Error
            cause = result isa Test.Fail ? "wrong_answer" : "threw"
            throw(Problem(cause, sprint(show, result), string(result.source.file), result.source.line))
        end
        result isa Test.AbstractTestSet && check_results(Test, result)
    end
    return nothing
end

function sample(item::Item, ::Int)::Sample
    Test = stdlib("Test", "8dfed614-e22c-5e08-85e1-65c5234f0b40")
    testset = invokelatest(Test.DefaultTestSet, item.name)
    home = pwd()
    cd(mkpath(dirname(item.block.file)))
    invokelatest(Test.push_testset, testset)
    Base.cumulative_compile_timing(true)
    before, compiled, started = Base.gc_num(), Base.cumulative_compile_time_ns()[1], time_ns()
    taken = try
        run_item(item)
        sample_of(time_ns() - started, before, 1, Base.cumulative_compile_time_ns()[1] - compiled)
    finally
        Base.cumulative_compile_timing(false)
        invokelatest(Test.pop_testset)
        cd(home)
    end
    check_results(Test, testset)
    return taken
end

VERBS["items"] = args -> declare_items(args[1], args[2], args[3])
