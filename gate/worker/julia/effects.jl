# A test may write a file, start a process or use the network once. A worker that repeats its calls
# has Linux refuse all that from then on, whether Julia's code asks for it or a library's.

"The numbers of the system calls on one kind of processor."
struct SystemCalls
    architecture::UInt32
    seccomp::Int
    "Those that always have an effect: on the names and modes of files, on processes or on sockets."
    effects::Vector{Int}
    "Those that open a file, each with the position of its flags."
    opens::Vector{Tuple{Int,Int}}
    writes::Vector{Int}
    clone::Int
end

function system_calls()::Union{SystemCalls,Nothing}
    Sys.islinux() || return nothing
    if Sys.ARCH === :x86_64
        names = Int[76, 82, 83, 84, 85, 86, 87, 88, 133, 258, 259, 263, 264, 265, 266, 316]
        attributes = Int[90, 91, 92, 93, 94, 132, 235, 260, 261, 268, 280, 452]
        effects = vcat(names, attributes, #= processes =# [57, 58, 59, 62, 322], #= sockets =# [41, 42, 43, 44, 46, 49])
        return SystemCalls(0xc000003e, 317, effects, [(2, 1), (257, 2)], [1, 18, 20, 296], 56)
    elseif Sys.ARCH === :aarch64
        names, attributes = Int[33, 34, 35, 36, 37, 38, 45, 276], Int[52, 53, 54, 55, 88, 452]
        effects = vcat(names, attributes, #= processes =# [129, 221, 281], #= sockets =# [198, 200, 202, 203, 206, 211])
        return SystemCalls(0xc00000b7, 277, effects, [(56, 2)], [64, 66, 68, 70], 220)
    end
    return nothing
end

"`io_uring_setup`, `clone3` and `openat2` hide their arguments. Callers fall back on older calls when they are missing."
const OPAQUE_CALLS = (425, 435, 437)

"One instruction of a seccomp filter. A jump skips `yes` or `no` instructions."
struct Instruction
    code::UInt16
    yes::UInt8
    no::UInt8
    operand::UInt32
end

load_word(offset::Int)::Instruction = Instruction(0x20, 0, 0, offset)
load_argument(position::Int)::Instruction = load_word(16 + 8position)
if_equal(value::Int, yes::Int, no::Int)::Instruction = Instruction(0x15, yes, no, value)
if_any_bit(mask::Integer, yes::Int, no::Int)::Instruction = Instruction(0x45, yes, no, mask)
decide(action::UInt32)::Instruction = Instruction(0x06, 0, 0, action)

const ALLOW, END_PROCESS, FAIL_WITH = 0x7fff0000, 0x80000000, 0x00050000

"The descriptors of the files and sockets that are open already, such as a log that the package keeps."
function open_descriptors()::Vector{Int}
    found = Int[]
    for name in readdir("/proc/self/fd")
        link = "/proc/self/fd/" * name
        islink(link) && parse(Int, name) > 2 || continue
        target = readlink(link)
        # Julia writes its compiled code through some of these, and a device is no file.
        is_own = startswith(target, "/proc/") || startswith(target, "/memfd:") || startswith(target, "/dev/")
        (startswith(target, "/") && !is_own || startswith(target, "socket:")) && push!(found, parse(Int, name))
    end
    return found
end

function effects_filter(calls::SystemCalls, refusal::UInt32)::Vector{Instruction}
    allow, refuse = decide(ALLOW), decide(refusal)
    program = Instruction[load_word(4), if_equal(Int(calls.architecture), 1, 0), refuse, load_word(0)]
    on(call::Int, rule::Vector{Instruction}) = append!(push!(program, if_equal(call, 0, length(rule))), rule)
    for call in calls.effects
        on(call, [refuse])
    end
    for call in OPAQUE_CALLS
        on(call, [decide(FAIL_WITH | UInt32(Libc.ENOSYS))])
    end
    writing, new_thread = 0o1103, 0x10000 # O_WRONLY | O_RDWR | O_CREAT | O_TRUNC; CLONE_THREAD
    for (call, flags) in calls.opens
        on(call, [load_argument(flags), if_any_bit(writing, 0, 1), refuse, allow])
    end
    on(calls.clone, [load_argument(0), if_any_bit(new_thread, 1, 0), refuse, allow])
    for call in calls.writes, descriptor in open_descriptors()
        on(call, [load_argument(0), if_equal(descriptor, 0, 1), refuse, load_word(0)])
    end
    return push!(program, allow)
end

const REFUSING = Ref(false)

"Make every effect fail from now on or, if it is `fatal`, end the process. Say whether this system can."
function refuse_effects(fatal::Bool)::Bool
    calls = system_calls()
    (REFUSING[] || calls === nothing || !isdir("/proc/self/fd")) && return REFUSING[]
    program = effects_filter(calls, fatal ? END_PROCESS : FAIL_WITH | UInt32(Libc.EPERM))
    set_dumpable, set_no_new_privileges, set_filter, on_all_threads = 4, 38, 1, 1
    @static if Sys.islinux()
        fatal && ccall(:prctl, Cint, (Cint, Culong...), set_dumpable, 0)
        ccall(:prctl, Cint, (Cint, Culong...), set_no_new_privileges, 1, 0, 0, 0)
        GC.@preserve program begin
            header = UInt[length(program), UInt(pointer(program))]
            status = ccall(
                :syscall, Clong, (Clong, Clong, Clong, Ptr{UInt}), calls.seccomp, set_filter, on_all_threads, header,
            )
        end
        REFUSING[] = status == 0
    end
    return REFUSING[]
end
