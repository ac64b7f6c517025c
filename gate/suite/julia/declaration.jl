"Evaluates a feature suite against the stand-in, and replies with it as plain data."
module Declaration

Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

using ..PerfgateWorker: as_user, Problem, Reply, VERBS, defines, fresh_module, include_script, latest

"Suites import these only to switch on PerfChecker's collectors."
const COLLECTORS = ("BenchmarkTools", "Chairmarks")

"Make `using name` give the module that `source` defines, with no precompilation."
function provide(shelf::String, name::String, source::String)::Module
    path = joinpath(shelf, "$name.jl")
    write(path, source)
    return Base.include(Base.__toplevel__, path)
end

plain(value::Union{Bool,Nothing})::Union{Bool,Nothing} = value
# JSON has no infinity, and a limit of `Inf` must not arrive as none or as zero.
plain(value::Real)::Float64 = clamp(Float64(value), -floatmax(), floatmax())
plain(values::Union{AbstractVector,AbstractSet,Tuple})::Vector{Any} = Any[plain(value) for value in values]
plain(record::Union{AbstractDict,NamedTuple})::Reply = Reply(string(name) => plain(value) for (name, value) in pairs(record))

function plain(@nospecialize(value))::Union{Reply,String}
    nameof(parentmodule(typeof(value))) === :PerfChecker || return string(value)
    fields = Dict{Symbol,Any}(name => getfield(value, name) for name in fieldnames(typeof(value)))
    haskey(fields, :dependencies) && (fields[:dependencies] = map(pin, fields[:dependencies]))
    haskey(fields, :release_pins) && (fields[:release_pins] = Dict(v => map(pin, pins) for (v, pins) in fields[:release_pins]))
    haskey(fields, :options) && (fields[:options] = options(fields[:options]))
    return plain(fields)
end

"A package's name, a `Pkg.PackageSpec` or a named tuple of its keywords."
function pin(@nospecialize(spec))::Dict{Symbol,String}
    spec isa Union{AbstractString,Symbol} && return Dict(:name => string(spec))
    fields = spec isa Union{AbstractDict,NamedTuple} ? pairs(spec) : (name => getfield(spec, name) for name in fieldnames(typeof(spec)))
    found = Dict{Symbol,String}()
    for (name, value) in fields
        Symbol(name) in (:name, :uuid, :version, :url, :rev, :subdir, :path) && value !== nothing && (found[Symbol(name)] = string(value))
    end
    get(found, :version, "") == "*" && delete!(found, :version)
    haskey(found, :path) && (found[:path] = abspath(found[:path]))
    return found
end

listed(@nospecialize(value))::Vector{Any} = value isa Union{AbstractVector,AbstractSet,Tuple} ? collect(Any, value) : Any[value]

"Options in one spelling each, without those that are unset."
function options(given::Dict{Symbol,Any})::Dict{Symbol,Any}
    set = filter(option -> option.second !== nothing, given)
    haskey(set, :tags) && (set[:tags] = map(string, listed(set[:tags])))
    haskey(set, :extra_pkgs) && (set[:extra_pkgs] = map(pin, listed(set[:extra_pkgs])))
    return set
end

"The value that the file gives: that of its factory, its global `suite` or its one function named as a suite."
function build(scope::Module, factory::String, file::String)
    defines(scope, Symbol(factory)) && return invokelatest(as_user, latest(scope, Symbol(factory)))
    usual = factory == "build_suite"
    usual && defines(scope, :suite) && !(latest(scope, :suite) isa Function) && return latest(scope, :suite)
    others = filter(invokelatest(names, scope; all=true)) do name
        Base.isidentifier(name) && endswith(String(name), "suite") && latest(scope, name) isa Function
    end
    usual && length(others) == 1 && return invokelatest(as_user, latest(scope, only(others)))
    hint = isempty(others) ? "" : "; it has " * join(others, ", ", " and ")
    throw(Problem("unavailable", "$(basename(file)) does not define the factory $factory$hint; --factory names the one to call", file, 1))
end

function read_suite(stand_in::String, file::String, factory::String)::Reply
    shelf = mktempdir()
    absent = filter(name -> Base.identify_package(name) === nothing, COLLECTORS)
    pushfirst!(LOAD_PATH, shelf)
    PerfChecker = provide(shelf, "PerfChecker", stand_in)
    foreach(name -> provide(shelf, name, "module $name end"), absent)
    scope = fresh_module(:Suite)
    # Published suites that are meant to be included by another rely on this.
    Core.eval(scope, :(using PerfChecker))
    include_script(scope, file)
    suite = build(scope, factory, file)
    if suite isa latest(PerfChecker, :PackageSuite)
        suite = invokelatest(latest(PerfChecker, :SoftwareSuite), Symbol(lowercase(suite.package)), [suite])
    end
    suite isa latest(PerfChecker, :SoftwareSuite) || throw(Problem("threw", "the suite is a $(typeof(suite)), not a SoftwareSuite", file, 1))
    return invokelatest(plain, suite)
end

VERBS["feature-suite"] = args -> read_suite(args[1], args[2], args[3])

end
