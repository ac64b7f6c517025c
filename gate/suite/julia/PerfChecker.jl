"""
Stands in for PerfChecker while a feature suite is read. Its constructors take
the same arguments, check them and keep them. Nothing here measures anything.
"""
module PerfChecker

# All of this runs once.
Base.Experimental.@compiler_options compile = min optimize = 0 infer = false

export SoftwareSuite, PackageSuite, FeatureSpec, FeatureVariant, VersionWindow, SuiteCandidate, ComparisonPolicy,
    ProbeSpec, OracleSpec, workload_id, worker_environment

const OptionalVersion = Union{VersionNumber,Nothing}
const Options = Dict{Symbol,Any}

check(holds::Bool, message::String)::Nothing = holds ? nothing : throw(ArgumentError(message))

function check_unique(names::Vector, what::String)::Nothing
    seen = Set{Any}()
    for name in names
        check(name ∉ seen, "the $what $name is used twice")
        push!(seen, name)
    end
    return nothing
end

version(text::AbstractString)::VersionNumber = VersionNumber(text)
version(given::OptionalVersion)::OptionalVersion = given

options_of(given::Union{AbstractDict,NamedTuple})::Options = Options(Symbol(name) => value for (name, value) in pairs(given))

function folder(path::AbstractString)::String
    check(isdir(path), "the folder $path does not exist")
    return abspath(path)
end

struct VersionWindow
    since::OptionalVersion
    until::OptionalVersion
    excluded::Vector{VersionNumber}
end

function VersionWindow(; since=nothing, until=nothing, excluded=())::VersionWindow
    since, until = version(since), version(until)
    check(since === nothing || until === nothing || since <= until, "a window from $since until $until is empty")
    return VersionWindow(since, until, VersionNumber[version(v) for v in excluded])
end

struct FeatureVariant
    window::VersionWindow
    entrypoint::String
    comparison_key::String
    options::Options
end

function FeatureVariant(entrypoint::AbstractString; since=nothing, until=nothing, excluded=(), comparison_key::AbstractString="",
    options=Options())::FeatureVariant
    check(isfile(entrypoint), "the feature file $entrypoint does not exist")
    return FeatureVariant(VersionWindow(; since, until, excluded), abspath(entrypoint), comparison_key, options_of(options))
end

struct ProbeSpec
    id::Symbol
    function_name::Symbol
    blocking::Bool
    category::Symbol
end

ProbeSpec(id::Symbol; function_name::Symbol=Symbol(:perf_probe_, id), blocking::Bool=true, category::Symbol=:native)::ProbeSpec =
    ProbeSpec(id, function_name, blocking, category)

struct OracleSpec
    function_name::Symbol
    required::Bool
end

OracleSpec(; function_name::Symbol=:perf_oracle, required::Bool=true)::OracleSpec = OracleSpec(function_name, required)

struct FeatureSpec
    id::Symbol
    workload::Symbol
    description::String
    backend::Symbol
    variants::Vector{FeatureVariant}
    julia_window::VersionWindow
    options::Options
    probes::Vector{ProbeSpec}
    oracle::Union{OracleSpec,Nothing}
end

function FeatureSpec(id::Symbol; description::AbstractString="", backend::Symbol=:benchmark, entrypoint=nothing, variants=nothing,
    workload=nothing, since=nothing, until=nothing, excluded=(), julia_since=nothing, julia_until=nothing, julia_excluded=(),
    comparison_key::AbstractString=string(id), options=Options(), probes=(), oracle=nothing, state_policy::Symbol=:fresh)::FeatureSpec
    if variants === nothing && entrypoint !== nothing
        variants = [FeatureVariant(entrypoint; since, until, excluded, comparison_key)]
    end
    check(variants !== nothing && !isempty(variants), "the feature $id needs an entrypoint or variants")
    options = merge(Options(:state_policy => state_policy), options_of(options))
    check(Symbol(options[:state_policy]) in (:fresh, :reuse), "the state_policy of $id must be :fresh or :reuse")
    julia_window = VersionWindow(; since=julia_since, until=julia_until, excluded=julia_excluded)
    return FeatureSpec(id, Symbol(something(workload, id)), description, backend, collect(FeatureVariant, variants), julia_window,
        options, collect(ProbeSpec, probes), oracle)
end

struct SuiteCandidate
    label::String
    revision::String
    source::Union{String,Nothing}
    compatibility_version::OptionalVersion
    dependencies::Vector{Any}
end

function SuiteCandidate(label::AbstractString, revision::AbstractString; source=nothing, compatibility_version=nothing,
    dependencies=())::SuiteCandidate
    check(!isempty(strip(label)) && !isempty(strip(revision)), "a candidate needs a label and a revision")
    source = source !== nothing && isdir(source) ? abspath(source) : source
    return SuiteCandidate(strip(label), strip(revision), source, version(compatibility_version), collect(Any, dependencies))
end

struct ComparisonPolicy
    id::String
    package::String
    feature::String
    comparison_key::String
    baselines::Vector{String}
    candidates::Vector{String}
    aggregation::Symbol
end

ComparisonPolicy(id::AbstractString; baselines, candidates, package="", feature="", comparison_key="", aggregation::Symbol=:median)::ComparisonPolicy =
    ComparisonPolicy(id, string(package), string(feature), comparison_key, String[string(label) for label in baselines],
        String[string(label) for label in candidates], aggregation)

struct PackageSuite
    id::Symbol
    package::String
    environment::String
    source::Union{String,Nothing}
    versions::Union{Symbol,Vector{VersionNumber}}
    "False when `versions` was left to its default."
    versions_given::Bool
    include_dev::Bool
    dev_sources::Vector{String}
    release_pins::Dict{VersionNumber,Vector{Any}}
    candidates::Vector{SuiteCandidate}
    features::Vector{FeatureSpec}
end

function PackageSuite(package::AbstractString; features, id::Symbol=Symbol(package), worker_environment=nothing, environment=nothing,
    source=nothing, versions=nothing, include_dev::Bool=true, dev_sources=(), release_pins=Dict(), candidates=())::PackageSuite
    # Git keeps no empty folder, so the environment need not exist.
    chosen = abspath(something(worker_environment, environment, pwd()))
    check(environment === nothing || abspath(environment) == chosen, "worker_environment and environment are different folders")
    check(!(versions isa Symbol) || versions in (:all, :latest), "versions must be :all, :latest or a list")
    check_unique([feature.id for feature in features], "feature id")
    check_unique([candidate.label for candidate in candidates], "candidate label")
    listed = versions === nothing ? :all : versions isa Symbol ? versions : VersionNumber[version(v) for v in versions]
    return PackageSuite(id, package, chosen, source === nothing ? nothing : folder(source), listed, versions !== nothing, include_dev,
        String[folder(path) for path in dev_sources], Dict{VersionNumber,Vector{Any}}(version(v) => collect(Any, pins) for (v, pins) in release_pins),
        collect(SuiteCandidate, candidates), collect(FeatureSpec, features))
end

struct SoftwareSuite
    id::Symbol
    description::String
    packages::Vector{PackageSuite}
    comparisons::Vector{ComparisonPolicy}
end

function SoftwareSuite(id::Symbol, packages::AbstractVector; description::AbstractString="", comparisons=())::SoftwareSuite
    check(!isempty(packages), "a suite needs at least one package")
    check_unique([package.id for package in packages], "package id")
    return SoftwareSuite(id, description, collect(PackageSuite, packages), collect(ComparisonPolicy, comparisons))
end

workload_id(feature::FeatureSpec)::Symbol = feature.workload
worker_environment(package::PackageSuite)::String = package.environment

end
