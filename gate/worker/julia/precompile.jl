# A run starts dozens of workers, so none should have to compile this module.

for verb in values(VERBS)
    precompile(verb, (Vector{String},))
end
for value in (String, Bool, Int, Float64, Nothing, Vector{Any}, Reply)
    precompile(write_json, (IOBuffer, value))
end
for kind in (Benchmark, Case, Item)
    precompile(turn, (kind, Int, Int, Int, Int))
end
precompile(serve, ())
precompile(fill_image, (String,))
precompile(before_statement, (Any,))
precompile(located, (Any, LineNumberNode))
precompile(include_script, (Module, String))
precompile(declare_group, (Any, String, String, Vector{Any}, Reply))
precompile(make_scenario, (String, String, String))
precompile(Tuple{Verifier,Any,Any})
