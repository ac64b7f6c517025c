"Finds benchmarks and features by parsing. Nothing that it reads is evaluated."
module Scan

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..last_name

text_of(@nospecialize(code))::String =
    code isa Expr ? replace(string(Base.remove_linenums!(copy(code))), r"#= .*? =# " => "") : repr(code)

is_call(@nospecialize(code))::Bool = code isa Expr && code.head === :call

"The name that `SUITE[\"a\"][\"b\"]` gives a benchmark, with computed keys as they are written."
function key_path(@nospecialize(target))::String
    Meta.isexpr(target, :ref) || return target === :SUITE ? "" : string(target)
    path = key_path(target.args[1])
    for i in 2:length(target.args)
        key = target.args[i]
        path = string(path, isempty(path) ? "" : "/", key isa String ? key : key isa Symbol ? "\$$key" : text_of(key))
    end
    return path
end

form_of(@nospecialize(code)) = code isa Expr && code.head === :macrocall ? last_name(code.args[1]) : nothing

function scan!(found::Reply, @nospecialize(code))::Nothing
    code isa Expr && code.head !== :quote || return nothing
    (code.head === :error || code.head === :incomplete) && (found["broken"] = true)
    if code.head === :(=) && form_of(code.args[2]) === Symbol("@benchmarkable")
        benchmark = Reply()
        benchmark["name"], benchmark["line"] = key_path(code.args[1]), code.args[2].args[2].line
        push!(found["benchmarks"], benchmark)
    elseif is_call(code) && last_name(code.args[1]) === :FeatureSpec
        for name in code.args
            name isa QuoteNode && push!(found["features"], string(name.value))
        end
    end
    for i in 1:length(code.args)
        scan!(found, code.args[i])
    end
    return nothing
end

function scan(path::String)::Reply
    found = Reply()
    found["benchmarks"], found["features"] = Any[], Any[]
    scan!(found, Meta.parseall(read(path, String)))
    return found
end

VERBS["scan"] = args -> scan(args[1])

end
nothing
