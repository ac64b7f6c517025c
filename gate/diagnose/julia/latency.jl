"What a process does once: loading the package, and compiling its first calls."
module Latency

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..load_subject

"Load the package, and reply with what `@time_imports` prints."
function time_imports(path::String)::Reply
    open(path, "w") do file
        Base.TIMING_IMPORTS[] += 1
        try
            redirect_stdout(load_subject, file)
        finally
            Base.TIMING_IMPORTS[] -= 1
        end
    end
    return Reply("printed" => read(path, String))
end

is_compiled(method::Method)::Bool = any(instance -> isdefined(instance, :cache), Base.specializations(method))

"Add the names of a module's functions that have compiled code, and those of its submodules."
function add_compiled!(found::Vector{Any}, outer::Module)::Vector{Any}
    for name in names(outer; all=true)
        value = isdefined(outer, name) && !Base.isdeprecated(outer, name) ? getglobal(outer, name) : nothing
        if value isa Module && value !== outer && parentmodule(value) === outer
            add_compiled!(found, value)
        elseif value isa Function && !startswith(String(name), '#') && any(is_compiled, methods(value, outer))
            push!(found, String(name))
        end
    end
    return found
end

"The package's functions that are compiled by now, and the nanoseconds spent so far on compiling invalidated code."
function compilation()::Reply
    again = Float64(Base.cumulative_compile_time_ns()[2])
    return Reply("functions" => add_compiled!(Any[], load_subject()), "recompiling" => again)
end

VERBS["time-imports"] = args -> time_imports(args[1])
VERBS["compilation"] = _ -> compilation()

end
nothing
