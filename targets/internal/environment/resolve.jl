# Has Pkg choose and install dependencies. Each argument is a folder with a question.toml
# (the `question` type in plan.go), and gets an answer.toml. The first is the leading candidate.
module PerfgateResolve

import Artifacts, Pkg, TOML

const Table = Dict{String,Any}

"A package whose only content is bounds, by which versions are held without being required."
const HOLDER = Table("name" => "PerfgateHolder", "uuid" => "5f0c7a52-3d1e-4b86-9a47-c2e8d6b1f903", "version" => "1.0.0")

mutable struct Side
    const dir::String
    const question::Table
    # The manifest's content, or `nothing` while there is no resolution.
    manifest::Union{Table,Nothing}
    error::String
end

Side(dir::String) = Side(dir, TOML.parsefile(joinpath(dir, "question.toml")), nothing, "")

table(from::AbstractDict, key::String)::Table = get(Table, from, key)

function save(path::String, content::AbstractDict)::Nothing
    mkpath(dirname(path))
    open(io -> TOML.print(io, content), path, "w")
    return nothing
end

"The registries that have a package of that name, each with its entry."
function registered(name::String)::Vector{Tuple}
    registries = Pkg.Registry.reachable_registries()
    return Tuple[(registry, entry) for registry in registries for entry in values(registry.pkgs) if entry.name == name]
end

"Pkg has no public list of a package's versions. From Julia 1.13 on, its own takes the registry too."
function registered_versions(registry::Any, entry::Any)::Vector{VersionNumber}
    describe = Pkg.Registry.registry_info
    info = applicable(describe, registry, entry) ? describe(registry, entry) : describe(entry)
    return collect(keys(info.version_info))
end

function registered_uuid(name::String)::String
    uuids = unique(string(entry.uuid) for (_, entry) in registered(name))
    isempty(uuids) && error("no installed registry has $name: install one that does, or give $name a [sources] entry")
    length(uuids) == 1 || error("several registered packages are called $name: list the right one in the project file")
    return uuids[1]
end

"The packages of a manifest that came from a registry, without what depends on the rest."
function chosen(manifest::Table)::Table
    return Table(
        name => [Table(key => entries[1][key] for key in ("uuid", "version", "git-tree-sha1"))] for
        (name, entries) in table(manifest, "deps") if haskey(entries[1], "git-tree-sha1") && !haskey(entries[1], "repo-url")
    )
end

"Writes an empty package with a real one's project file, and returns its manifest entry."
function stand_in(dir::String, project::Table, artifacts::String)::Table
    name = project["name"]
    path = joinpath(dir, "stand-ins", name)
    save(joinpath(path, "Project.toml"), project)
    write(joinpath(mkpath(joinpath(path, "src")), "$name.jl"), "module $name end\n")
    isempty(artifacts) || write(joinpath(path, "Artifacts.toml"), artifacts)
    return Table("uuid" => project["uuid"], "version" => get(project, "version", "0.0.0"), "path" => path)
end

package_spec(keywords::Table)::Pkg.PackageSpec = Pkg.PackageSpec(; (Symbol(key) => value for (key, value) in keywords)...)

"""
Adds the repositories that the [sources] of other repositories name. Up to Julia 1.12 Pkg does not, and
later it misses a path that leaves the package's folder. It has no public way to fetch one without resolving.
"""
function follow_sources!(repositories::Vector{Any}, question::Table)::Nothing
    # The loop also reaches what it appends.
    for repository in repositories
        context, spec = Pkg.Types.Context(), package_spec(repository)
        Pkg.API.handle_package_input!(spec)
        Pkg.Types.handle_repo_add!(context, spec)
        folder = Pkg.Operations.source_path(context.env.manifest_file, spec)
        project = TOML.parsefile(Pkg.Types.projectfile_path(folder))
        for (name, source) in table(project, "sources")
            known = haskey(question["stand_ins"], name) || any(other -> get(other, "name", "") == name, repositories)
            (known || !haskey(table(project, "deps"), name)) && continue
            if haskey(source, "path")
                subdir = normpath(joinpath(get(repository, "subdir", ""), source["path"], "."))
                source = filter(keyword -> keyword.first in ("url", "rev"), repository)
                subdir == "." || (source["subdir"] = replace(rstrip(subdir, ['/', '\\']), '\\' => '/'))
            end
            push!(repositories, merge(source, Table("name" => name, "uuid" => project["deps"][name])))
        end
    end
    return nothing
end

"Resolves from the versions in `seed`, with those in `held` fixed. Returns the manifest."
function resolve(side::Side, seed::Table; held::Table=Table())::Table
    question = side.question
    manifest = joinpath(side.dir, "Manifest.toml")
    Base.set_active_project(joinpath(side.dir, "Project.toml"))
    repositories = Any[get(Vector{Any}, question, "repositories")...]
    try
        follow_sources!(repositories, question)
    catch fault
        # A repository that cannot be had fails again below, in Pkg's own words.
        @warn "The [sources] of the dependencies could not be followed" fault
    end
    fetched = [get(repository, "name", "") for repository in repositories]
    deps = Table(name => isempty(uuid) ? registered_uuid(name) : uuid for (name, uuid) in question["deps"] if !(name in fetched))
    compat = filter(bound -> haskey(deps, bound.first), merge(table(question, "compat"), table(question, "pinned")))

    entries = filter(entry -> !(entry.first in fetched), seed)
    for (name, described) in question["stand_ins"]
        entries[name] = [stand_in(side.dir, described["project"], get(described, "artifacts", ""))]
    end
    holder = merge(HOLDER, Table(
        "weakdeps" => Table(name => entry[1]["uuid"] for (name, entry) in held),
        "compat" => Table(name => "=" * first(split(entry[1]["version"], '+')) for (name, entry) in held),
    ))
    entries[HOLDER["name"]] = [stand_in(side.dir, holder, "")]
    deps[HOLDER["name"]] = HOLDER["uuid"]

    save(joinpath(side.dir, "Project.toml"), Table("deps" => deps, "compat" => compat))
    save(manifest, Table("julia_version" => string(VERSION), "manifest_format" => "2.0", "deps" => entries))
    preserve = isempty(seed) ? Pkg.PRESERVE_NONE : Pkg.PRESERVE_TIERED
    if isempty(repositories)
        Pkg.develop([Pkg.PackageSpec(; path=entries[HOLDER["name"]][1]["path"])]; preserve)
    else
        Pkg.add(map(package_spec, repositories); preserve)
    end
    return TOML.parsefile(manifest)
end

"Tries one resolution. The side keeps the result, or the first error."
function attempt!(side::Side, seed::Table)::Bool
    try
        side.manifest = resolve(side, seed)
    catch fault
        message = replace(sprint(showerror, fault), r"\e\[[0-9;]*m" => "")
        println(stderr, "ERROR: ", message)
        isempty(side.error) && (side.error = message)
    end
    return side.manifest !== nothing
end

"""
Runs code in a Julia with default options, and returns whether it succeeded. This one's --compile=min
would pass to precompiled packages, and makes checking a registry's download take minutes.
"""
function in_plain_julia(code::String, args::Vector{String}=String[]; project::String=pwd())::Bool
    julia = `$(Base.julia_cmd()[1]) --startup-file=no --color=no --project=$project`
    return success(pipeline(`$julia -e "import Pkg; $code" $args`; stdout=stderr, stderr))
end

const UPDATED = Ref(false)

"Updates the registries, once. Returns whether there is cause to try again."
function update_registries()::Bool
    (UPDATED[] || Pkg.OFFLINE_MODE[] || isempty(Pkg.Registry.reachable_registries())) && return false
    UPDATED[] = true
    in_plain_julia("Pkg.Registry.update()") || @warn "The registries could not be updated"
    return true
end

"""
Presents each local package as its newest registered version below its own. The suite's tools
may depend on the measured package, and cannot yet allow a version that is not released.
"""
function pose_as_released!(side::Side)::Bool
    changed = false
    for (name, described) in side.question["stand_ins"], (registry, entry) in registered(name)
        project = described["project"]
        own = VersionNumber(get(project, "version", "0.0.0"))
        released = registered_versions(registry, entry)
        if string(entry.uuid) == project["uuid"] && any(<(own), released)
            project["version"] = string(maximum(filter(<(own), released)))
            changed = true
        end
    end
    return changed
end

"Drops the suite's bounds, which were written for the candidate."
drop_bounds!(side::Side)::Bool = !isempty(pop!(side.question, "compat", Table()))

function settle!(side::Side, seed::Table; leading::Bool)::Bool
    attempt!(side, seed) && return true
    !isempty(seed) && (side.error = ""; attempt!(side, Table())) && return true
    update_registries() && (side.error = ""; attempt!(side, Table())) && return true
    !leading && drop_bounds!(side) && attempt!(side, Table()) && return true
    try
        return pose_as_released!(side) && attempt!(side, Table())
    catch fault
        # This last resort reads Pkg's internals. It must not hide the side's own error, or stop the other sides.
        @warn "The registered versions could not be read" fault
        return false
    end
end

function differences(manifest::Table, wanted::Table)::Vector{String}
    return sort!([name for (name, entry) in chosen(manifest) if haskey(wanted, name) && wanted[name] != entry])
end

"Moves a side to the wanted version of each package, as far as its bounds allow."
function align!(side::Side, wanted::Table)::Nothing
    for name in differences(side.manifest, wanted)
        differing = differences(side.manifest, wanted)
        name in differing || continue
        held = filter(entry -> entry.first == name || !(entry.first in differing), wanted)
        filter!(entry -> haskey(side.manifest["deps"], entry.first), held)
        try
            moved = resolve(side, Table(); held)
            length(differences(moved, wanted)) < length(differing) && (side.manifest = moved)
        catch
            println(stderr, "$name cannot have the same version on every side.")
        end
    end
    return nothing
end

is_gated(side::Side)::Bool = side.manifest !== nothing && get(side.question, "gated", false)

"The content's hash of each package of a side; empty for a standard library or a stand-in."
function trees(side::Side)::Table
    return Table(name => get(entries[1], "git-tree-sha1", "") for (name, entries) in table(side.manifest, "deps"))
end

"The installed packages of a gated side that another gated side has with other content."
function differing_names(side::Side, sides::Vector{Side})::Vector{String}
    is_gated(side) || return String[]
    others = map(trees, filter(is_gated, sides))
    return [name for (name, tree) in trees(side) if tree != "" && any(other -> get(other, name, tree) != tree, others)]
end

"The packages that are not, and do not depend on, a stand-in or one of `differing`. They load alike on every side."
function independent(manifest::Table, differing::Vector{String})::Vector{Base.PkgId}
    packages = table(manifest, "deps")
    verdicts = Dict{String,Bool}()
    function stands_alone(name::String)::Bool
        name in differing && return false
        haskey(verdicts, name) && return verdicts[name]
        verdicts[name] = true
        entry = packages[name][1]
        deps = get(entry, "deps", String[])
        return verdicts[name] = !haskey(entry, "path") && all(stands_alone, deps isa AbstractDict ? keys(deps) : deps)
    end
    return [Base.PkgId(Base.UUID(entries[1]["uuid"]), name) for (name, entries) in packages if haskey(entries[1], "git-tree-sha1") && stands_alone(name)]
end

"A failure is left for a worker to report: the package may never be loaded."
function precompile_packages(project::String, names::Vector{String})::Nothing
    in_plain_julia("empty!(Pkg.Registry.DEFAULT_REGISTRIES); Pkg.precompile(ARGS)", names; project)
    return nothing
end

"Precompiles the independent packages, and returns the side's answer."
function install(side::Side, differing::Vector{String})::Table
    save(joinpath(side.dir, "Manifest.toml"), side.manifest)
    save(joinpath(side.dir, "LocalPreferences.toml"), table(side.question, "preferences"))
    packages = table(side.manifest, "deps")
    everything = Table(name => entries[1]["uuid"] for (name, entries) in packages)
    save(joinpath(side.dir, "Project.toml"), Table("deps" => everything))
    Base.set_active_project(joinpath(side.dir, "Project.toml"))

    shared = independent(side.manifest, differing)
    stale = [id.name for id in shared if !Base.isprecompiled(id)]
    isempty(stale) || precompile_packages(side.dir, stale)

    installed = String[dirname(cache) for id in shared for cache in first(Base.find_all_in_cache_path(id), 1)]
    folders = Table()
    for (name, entries) in packages
        entry = entries[1]
        source = Base.locate_package(Base.PkgId(Base.UUID(entry["uuid"]), name))
        source === nothing && continue
        haskey(entry, "git-tree-sha1") && push!(installed, source)
        name in differing && (folders[name] = dirname(dirname(source)))
        for file in filter(isfile, joinpath.(dirname(dirname(source)), ["Artifacts.toml", "JuliaArtifacts.toml"]))
            for artifact in values(Artifacts.select_downloadable_artifacts(file))
                push!(installed, Artifacts.artifact_path(Base.SHA1(artifact["git-tree-sha1"])))
            end
        end
    end
    return Table("manifest" => side.manifest, "installed" => filter(ispath, installed), "differing" => folders)
end

"Keeps Pkg from fetching registries by itself before each operation, which fails even where none is needed."
function hold_registries()::Nothing
    Pkg.UPDATED_REGISTRY_THIS_SESSION[] = true
    isempty(Pkg.Registry.reachable_registries()) && empty!(Pkg.Registry.DEFAULT_REGISTRIES)
    return nothing
end

function main(dirs::Vector{String})::Nothing
    hold_registries()
    sides = Side[Side(dir) for dir in dirs]
    wanted = nothing
    for side in sides
        settle!(side, something(wanted, table(side.question, "seed")); leading=side === sides[1]) || continue
        wanted === nothing ? (wanted = chosen(side.manifest)) : align!(side, wanted)
    end
    # Two sides can meet halfway. With more, old releases would drag the candidate back.
    if length(sides) == 2 && all(side -> side.manifest !== nothing, sides) && isempty(table(sides[2].question, "pinned"))
        align!(sides[1], chosen(sides[2].manifest))
    end
    for side in sides
        answer = side.manifest === nothing ? Table("error" => side.error) : install(side, differing_names(side, sides))
        save(joinpath(side.dir, "answer.toml"), answer)
    end
    return nothing
end

end

PerfgateResolve.main(ARGS)
