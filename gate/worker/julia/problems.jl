"A workload's own reason for giving no measurement. `cause` is one of the report's."
struct Problem <: Exception
    cause::String
    message::String
    file::String
    line::Int
end

Problem(cause::String, message::String) = Problem(cause, message, "", 0)

Base.showerror(io::IO, problem::Problem) = print(io, problem.message)

"The innermost line of the user's repository in a backtrace, if there is one."
function own_line(backtrace::Vector)::Union{Tuple{String,Int},Nothing}
    for frame in stacktrace(backtrace)
        file = String(frame.file)
        startswith(file, SUBJECT.root) && return file, Int(frame.line)
    end
    return nothing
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
    file, line = "", 0
    while err isa LoadError
        file, line, err = err.file, err.line, err.error
    end
    text = error_text(err)
    println(stderr, "ERROR: ", text)
    if err isa Problem
        isempty(err.file) || ((file, line) = (err.file, err.line))
    elseif !(err isa InterruptException)
        file, line = something(own_line(backtrace), (file, line))
        for frame in Iterators.take(stacktrace(backtrace), 100)
            println(stderr, "  ", String(frame.func), " at ", String(frame.file), ":", frame.line)
        end
    end
    cause = err isa Problem ? err.cause : err isa InterruptException ? "interrupted" : "threw"
    return Reply("cause" => cause, "message" => first(text, 4000), "file" => file, "line" => line)
end
