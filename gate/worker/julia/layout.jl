# Julia's allocator is deterministic, so all workers of one side would put their
# data at the same offset from a cache line, and those of the other side at
# another. That can be worth 5%, and no number of workers would average it out.

const LAYOUT = Ref{UInt64}(0)

"A number below `limit` that differs from process to process, whatever their seeds."
function layout_number(limit::Int)::Int
    LAYOUT[] = (LAYOUT[] + time_ns()) * 0x5851f42d4c957f2d
    return Int(LAYOUT[] >> 40) % limit
end

"Move the place of the next allocation of every size by a random amount."
function shift_heap()::Nothing
    size = 0
    while size < 2032 # the largest of Julia's pools
        for _ in 1:layout_number(4)
            Base.donotdelete(Base._string_n(size))
        end
        size += max(8, size ÷ 20)
    end
    Libc.malloc(16 * layout_number(256))
    return nothing
end

"Make up to 2 MB of garbage, so that each worker's collections fall at other points of its loop."
function shift_collections()::Nothing
    for _ in 1:layout_number(2000)
        Base.donotdelete(Base._string_n(1000))
    end
    return nothing
end

filler(::Val{N}) where {N} = ntuple(_ -> time_ns(), Val(N))

"Move the place of the next code to be compiled by a random amount, of up to about 2 KiB."
function shift_code()::Nothing
    precompile(filler, (Val{5 * layout_number(32)},))
    return nothing
end
