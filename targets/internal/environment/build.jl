# Runs a package's deps/build.jl. Arguments: the script, the checkout's depot and its root.
# A failure is described in TOML on standard output; what the script prints goes to the log.
module PerfgateBuild

import TOML

function describe(fault::Any, trace::Vector, root::String)::Dict{String,Any}
    account = Dict{String,Any}()
    while fault isa LoadError
        account["file"], account["line"] = fault.file, fault.line
        fault = fault.error
    end
    frames = filter(frame -> startswith(string(frame.file), root), stacktrace(trace))
    if !isempty(frames)
        account["file"], account["line"] = string(frames[1].file), frames[1].line
    end
    account["message"] = sprint(showerror, fault)
    return account
end

function main(script::String, depot::String, root::String)::Nothing
    pushfirst!(DEPOT_PATH, depot)
    empty!(ARGS)
    try
        redirect_stdout(() -> Base.include(Main, script), stderr)
    catch fault
        trace = catch_backtrace()
        showerror(stderr, fault, trace)
        TOML.print(describe(fault, trace, root))
        exit(1)
    end
    return nothing
end

end

PerfgateBuild.main(ARGS...)
