# A run starts dozens of workers, so none should have to compile this module,
# nor the parts of Base that loading a package and a script usually reach.

for verb in values(VERBS)
    precompile(verb, (Vector{String},))
end
for value in (String, Bool, Int, Float64, Nothing, Vector{Any}, Reply)
    precompile(write_json, (IOBuffer, value))
end
for kind in (Benchmark, Case, Item)
    precompile(turn, (kind, Int, Int, Int, Int))
    precompile(watched_turn, (kind, Int, Int, Int, Int))
end
precompile(serve, ())
precompile(clean_up_at_exit, ())
precompile(fill_image, (Module, String))
precompile(before_statement, (Any,))
precompile(before_statement, (Any, Bool))
precompile(include_script, (Module, String))
precompile(declare_group, (Any, String, String, Vector{Any}, Reply))
precompile(var"@deferred", (LineNumberNode, Module, Expr))
precompile(Tuple{typeof(defer),Any,Vararg{Any}})
precompile(made_at, (LineNumberNode, Any))
precompile(mark_unchosen_evals, (Base.PkgId,))
precompile(Tuple{Reading,Any})
precompile(define, (Deferred,))
precompile(Tuple{Leaf})
precompile(make_scenario, (String, String, String))
precompile(Tuple{Verifier,Any,Any})

precompile(Tuple{Base.RedirectStdStream,IOStream})
precompile(Tuple{Base.RedirectStdStream,Base.PipeEndpoint})

# What building an image reaches only through dynamic calls.
const Packer = Serialization.Serializer{IOBuffer}
for part in (DataType, Any, Bool, Float64, Expr, Tuple{}, Vector{Symbol}, Vector{UInt8}, Vector{Any})
    precompile(Serialization.serialize, (Packer, part))
end
for entry in (Type, Vector{Any})
    precompile(Serialization.serialize, (IOBuffer, entry))
end
precompile(Serialization.deserialize, (IOBuffer,))
precompile(Tuple{typeof(Core.kwcall),@NamedTuple{cpu_target::Nothing},typeof(Base.julia_cmd)})
precompile(Tuple{typeof(Core.kwcall),@NamedTuple{stderr::IOStream, stdout::IOStream},typeof(pipeline),Cmd})
precompile(open, (Base.CmdRedirect, String, IOStream))
precompile(Base.spawn_opts_inherit, (Base.DevNull, IOStream, IOStream))
