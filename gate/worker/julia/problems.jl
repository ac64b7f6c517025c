"A workload's own reason for giving no measurement. `cause` is one of the report's."
struct Problem <: Exception
    cause::String
    message::String
    file::String
    line::Int
end

Problem(cause::String, message::String) = Problem(cause, message, "", 0)

Base.showerror(io::IO, problem::Problem) = print(io, problem.message)

"Call something that the user supplied. Whatever that throws is theirs, even if the call itself is wrong."
@inline as_user(f::F, args::Vararg{Any,N}) where {F,N} = f(args...)

"The functions through which Julia runs a user's file, expression or package."
const RUNS_USER_CODE = (:eval, :include, :_include, :include_string, :require, :compilecache, :macroexpand)

"The runtime's files, and those that `extend` has added."
const OWN_FILES = String[]

is_own(file::String)::Bool = file in OWN_FILES || startswith(file, @__DIR__)

is_julias(file::String)::Bool = !isabspath(file) || occursin(joinpath("julia", "stdlib", ""), file)

"Whether an exception arose in this runtime, or in a part of Julia that it called for its own ends."
function is_internal(frames::Vector{Base.StackTraces.StackFrame})::Bool
    for frame in frames
        file = String(frame.file)
        is_own(file) && return !(frame.func in (:as_user, :as_user_apart))
        is_julias(file) && !(frame.func in RUNS_USER_CODE) || return false
    end
    return false
end

function cause_of(@nospecialize(err), frames::Vector{Base.StackTraces.StackFrame})::String
    err isa Problem && return err.cause
    err isa InterruptException && return "interrupted"
    return !(err isa OutOfMemoryError) && is_internal(frames) ? "internal" : "threw"
end

function error_text(@nospecialize(err))::String
    return try
        sprint(showerror, err; context=:limit => true)
    catch
        "an exception of type $(typeof(err)) that cannot be shown"
    end
end

"Turn an exception into a reply, and put the whole of it in the log."
function describe(@nospecialize(err), backtrace::Vector)::Reply
    file, line, frames = "", 0, stacktrace(backtrace)
    while err isa LoadError
        file, line, err = err.file, err.line, err.error
    end
    text = error_text(err)
    println(stderr, "ERROR: ", text)
    if err isa Problem
        isempty(err.file) || ((file, line) = (err.file, err.line))
    elseif !(err isa InterruptException)
        innermost = findfirst(frame -> startswith(String(frame.file), SUBJECT.root), frames)
        innermost === nothing || ((file, line) = (String(frames[innermost].file), Int(frames[innermost].line)))
        for frame in Iterators.take(frames, 100)
            println(stderr, "  ", String(frame.func), " at ", String(frame.file), ":", frame.line)
        end
    end
    # A package is precompiled by another process, which only prints its error.
    printed = any(frame -> frame.func === :compilecache || frame.func === :precompilepkgs, frames)
    return Reply(
        "cause" => cause_of(err, frames), "message" => first(text, 4000), "file" => file, "line" => line,
        "printed" => printed,
    )
end
