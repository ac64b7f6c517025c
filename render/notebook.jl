### A Pluto.jl notebook ###
# v0.20.0

using Markdown
using InteractiveUtils

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000001
md"""
# A perfgate run

This notebook loads the `report.json` beside it. It measures nothing until you ask, in the last section.
"""

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000002
Text("HEADLINE")

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000003
import JSON

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000004
saved = JSON.parsefile(joinpath(@__DIR__, "report.json"))

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000005
"The gated comparisons of a run, worst first. `ratio` is candidate over baseline."
function comparisons(run::AbstractDict)::Markdown.MD
    columns = ["workload", "metric", "baseline", "candidate", "status", "baseline_value", "candidate_value", "unit", "ratio"]
    cell(value::Any)::String = string(something(value, "–"))
    cell(value::AbstractFloat)::String = string(round(value; sigdigits=4))
    rows = [Any[cell(row[column]) for column in columns] for row in run["comparisons"] if row["gated"]]
    return Markdown.MD(Markdown.Table([Any[columns...], rows...], fill(:l, length(columns))))
end

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000006
comparisons(saved)

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000007
"One row for each value that a worker gave. Values can be compared only within a round."
function readings(run::AbstractDict)::Vector{NamedTuple}
    return [
        (; workload=workload["name"], round=index, shared=get(round, "shared", false), target, metric, value)
        for workload in run["workloads"]
        for (index, round) in enumerate(get(workload, "rounds", []))
        for (target, metrics) in round["readings"]
        for (metric, values) in metrics
        for value in values
    ]
end

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000008
evidence = readings(saved)

# ╔═╡ 7d1c0a10-0000-4000-8000-000000000009
md"""
## Repeat the run

Read the command, set `repository` to the root of your clone, and set `repeat_run` to `true`.
This runs the code of every revision that the command names. `perfgate` must be on the `PATH`.
"""

# ╔═╡ 7d1c0a10-0000-4000-8000-00000000000a
command = "COMMAND"

# ╔═╡ 7d1c0a10-0000-4000-8000-00000000000b
repository = dirname(@__DIR__)

# ╔═╡ 7d1c0a10-0000-4000-8000-00000000000c
repeat_run = false

# ╔═╡ 7d1c0a10-0000-4000-8000-00000000000d
repeated = if repeat_run
    out = mktempdir(; cleanup=false)
    run(ignorestatus(Cmd(`$(Base.shell_split(command)) --out $out`; dir=repository)))
    JSON.parsefile(joinpath(out, "report.json"))
end

# ╔═╡ 7d1c0a10-0000-4000-8000-00000000000e
isnothing(repeated) ? md"The run has not been repeated." : comparisons(repeated)

# ╔═╡ Cell order:
# ╟─7d1c0a10-0000-4000-8000-000000000001
# ╟─7d1c0a10-0000-4000-8000-000000000002
# ╠═7d1c0a10-0000-4000-8000-000000000003
# ╠═7d1c0a10-0000-4000-8000-000000000004
# ╟─7d1c0a10-0000-4000-8000-000000000005
# ╠═7d1c0a10-0000-4000-8000-000000000006
# ╟─7d1c0a10-0000-4000-8000-000000000007
# ╠═7d1c0a10-0000-4000-8000-000000000008
# ╟─7d1c0a10-0000-4000-8000-000000000009
# ╠═7d1c0a10-0000-4000-8000-00000000000a
# ╠═7d1c0a10-0000-4000-8000-00000000000b
# ╠═7d1c0a10-0000-4000-8000-00000000000c
# ╠═7d1c0a10-0000-4000-8000-00000000000d
# ╠═7d1c0a10-0000-4000-8000-00000000000e
