# A request is one line of tab-separated fields, the verb first. A reply is one
# line of JSON. Both travel on private copies of the standard streams, so a
# workload can print or read without disturbing them.

const Reply = Dict{String,Any}

"Each verb takes the request's other fields and returns a `Reply`."
const VERBS = Dict{String,Function}()

function parse_request(line::String)::Vector{String}
    return String[unescape_string(field) for field in split(line, '\t')]
end

function write_json(io::IOBuffer, text::String)::Nothing
    write(io, UInt8('"'))
    for byte in codeunits(text)
        if byte < 0x20 || byte == UInt8('"') || byte == UInt8('\\')
            write(io, "\\u", string(byte; base=16, pad=4))
        else
            write(io, byte)
        end
    end
    write(io, UInt8('"'))
    return nothing
end

function write_json(io::IOBuffer, value::Union{Bool,Int,Float64,Nothing})::Nothing
    write(io, value === nothing || !isfinite(value) ? "null" : string(value))
    return nothing
end

function write_json(io::IOBuffer, values::Vector)::Nothing
    write(io, UInt8('['))
    for i in eachindex(values)
        i > 1 && write(io, UInt8(','))
        write_json(io, values[i])
    end
    write(io, UInt8(']'))
    return nothing
end

function write_json(io::IOBuffer, fields::Reply)::Nothing
    write(io, UInt8('{'))
    separator = ""
    for (name, value) in fields
        write(io, separator)
        write_json(io, name)
        write(io, UInt8(':'))
        write_json(io, value)
        separator = ","
    end
    write(io, UInt8('}'))
    return nothing
end

"A copy of a standard stream's descriptor that child processes do not inherit."
function private_stream(descriptor::Int)::IOStream
    copy = Base.cconvert(Cint, Libc.dup(RawFD(descriptor)))
    @static if Sys.iswindows()
        ccall(:_setmode, Cint, (Cint, Cint), copy, 0x8000) # binary
    else
        ccall(:fcntl, Cint, (Cint, Cint, Cint...), copy, 2, 1) # F_SETFD, FD_CLOEXEC
        # Julia made the stream non-blocking, and would poll it every 5 ms.
        ccall(:fcntl, Cint, (Cint, Cint, Cint...), copy, 4, 0) # F_SETFL
    end
    return fdio(copy)
end

const REPLIES = Ref{IOStream}()

function send(reply::Reply)::Nothing
    io = IOBuffer()
    write_json(io, reply)
    write(io, UInt8('\n'))
    write(REPLIES[], take!(io))
    flush(REPLIES[])
    return nothing
end

"Say that cleanup has begun, so that no stronger signal is sent. The reply is still to come."
announce_cleanup()::Nothing = send(Reply("cleaning" => true))

function answer(line::String)::Reply
    try
        fields = parse_request(line)
        return invokelatest(VERBS[fields[1]], fields[2:end])
    catch err
        return Reply("problem" => invokelatest(describe, err, catch_backtrace()))
    end
end

"Answer requests until the other end closes."
function serve()::Nothing
    # These were added only to find this module.
    foreach(popfirst!, (ARGS, LOAD_PATH, DEPOT_PATH))
    requests, REPLIES[] = private_stream(0), private_stream(1)
    redirect_stdin(devnull)
    redirect_stdout(stderr)
    # `display` keeps the stream that Julia started with, which now carries the replies.
    popdisplay()
    pushdisplay(TextDisplay(stdout))
    # An interrupt becomes an exception, so that a workload's cleanup runs.
    Base.exit_on_sigint(false)
    atexit(clean_up_at_exit)
    while !eof(requests)
        send(answer(readline(requests)))
    end
    return nothing
end
