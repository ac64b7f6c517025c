"The analyzers that are packages of the user's environment."
module Packages

Base.Experimental.@compiler_options optimize = 0 infer = false compile = min

import ..VERBS, ..Reply, ..Problem, ..Analysis, ..stdlib, ..check_results, ..load_subject, ..workload, ..Case
import ..with_testset
import ..Analysis: finding, is_own, reply

const LOADED = Dict{String,Module}()

"Load an analyzer's package, which the project may have only through the package `through`."
function load(name::String, through::String)::Reply
    id, outer = Base.identify_package(name), Base.identify_package(through)
    id === nothing && outer !== nothing && (id = Base.identify_package(outer, name))
    id === nothing && throw(Problem("unavailable", "the workers' project does not list $through"))
    LOADED[name] = Base.require(id)
    return reply("version", string(pkgversion(LOADED[name])))
end

"A finding at the user's first line among frames that are ordered innermost first."
function finding_in(rule::String, message::String, @nospecialize(frames))::Reply
    for frame in frames
        is_own(frame.file) && return finding(rule, message, frame.file, frame.line)
    end
    return finding(rule, message, "", 0)
end

function jet(id::String)::Reply
    JET, found = LOADED["JET"], Any[]
    for signature in Analysis.signatures(id), report in JET.get_reports(JET.report_opt(signature))
        rule = nameof(typeof(report)) === :RuntimeDispatchReport ? "inference.runtime_dispatch" : "inference.optimization"
        push!(found, finding_in(rule, sprint(JET.print_report, report), reverse(report.vst)))
    end
    return reply("findings", found)
end

function alloccheck(id::String)::Reply
    work, found = workload(id), Any[]
    for signature in Analysis.signatures(id)
        callee = signature.parameters[1]
        # AllocCheck takes a function, of which a closure's type is not enough.
        work isa Case || isdefined(callee, :instance) || continue
        for site in LOADED["AllocCheck"].check_allocs(work isa Case ? work.operation : callee.instance, Tuple(signature.parameters[2:end]))
            # Its first line ends in a path of the private checkout.
            message = first(split(sprint(show, site), r" in (/|[A-Z]:\\)|\n"))
            push!(found, finding_in("allocation.potential", String(message), site.backtrace))
        end
    end
    return reply("findings", found)
end

# Aqua's check for persistent tasks is left out, since it installs an environment.
const AQUA_CHECKS = ["ambiguities", "unbound_args", "undefined_exports", "project_extras", "stale_deps", "deps_compat", "piracies"]

function aqua()::Reply
    Test, found = stdlib("Test", "8dfed614-e22c-5e08-85e1-65c5234f0b40"), Any[]
    for check in AQUA_CHECKS
        testset = invokelatest(Test.DefaultTestSet, check)
        with_testset(Test, testset) do
            invokelatest(getglobal(LOADED["Aqua"], Symbol("test_", check)), load_subject())
        end
        try
            invokelatest(check_results, Test, testset)
        catch problem
            problem isa Problem && problem.cause == "wrong_answer" || rethrow()
            push!(found, finding("quality.aqua", "Aqua.test_$check fails", "", 0))
        end
    end
    return reply("findings", found)
end

"The time that inferring everything below a node took. From Julia 1.12 on, SnoopCompile adds LLVM's unless told not to."
function inferring(Snoop::Module, @nospecialize(node))::Float64
    seconds = 0.0
    for child in node.children
        seconds += inferring(Snoop, child) + (VERSION < v"1.12-" ? Snoop.exclusive(child) : Snoop.exclusive(child; include_llvm=false))
    end
    return seconds
end

function snoop(id::String)::Reply
    Snoop = LOADED["SnoopCompileCore"]
    return reply("seconds", inferring(Snoop, Core.eval(@__MODULE__, :($Snoop.@snoop_inference $(Analysis.lifecycle)($id)))))
end

VERBS["load-analyzer"] = args -> load(args[1], args[2])
VERBS["jet"] = args -> jet(args[1])
VERBS["alloccheck"] = args -> alloccheck(args[1])
VERBS["aqua"] = _ -> aqua()
VERBS["snoopcompile"] = args -> snoop(args[1])

end
nothing
