package main

// A kernel is a unit of work in Julia. Its input sees the size n, and its
// work sees that input as x and gives a number.
type kernel struct {
	name        string
	sizes       [2]int
	input, work string
}

// Between them they are bound by arithmetic, branches, memory, allocation and dispatch.
var kernels = []kernel{
	{"horner", [2]int{3, 900}, "noise(n) ./ 1e9", "foldl((s, c) -> muladd(s, 0.5, c), x)"},
	{"collatz", [2]int{27, 77031}, "Ref(n)", "v = x[]; k = 0; while v > 1; v = iseven(v) ? v >> 1 : 3v + 1; k += 1; end; k"},
	{"stencil", [2]int{150, 12000}, "Float64.(noise(n))", "s = 0.0; for i in 2:length(x)-1; s += x[i-1] - 2x[i] + x[i+1]; end; s"},
	{"histogram", [2]int{60, 9000}, "noise(n)", "h = zeros(Int, 64); for v in x; h[1 + v % 64] += 1; end; h[1]"},
	{"distinct", [2]int{15, 1200}, "noise(n)", "length(Set(x))"},
	{"words", [2]int{6, 400}, "join(noise(n), ' ')", "length(split(x))"},
	{"format", [2]int{3, 150}, "noise(n) ./ 7", "io = IOBuffer(); for v in x; print(io, v); end; position(io)"},
	{"median", [2]int{25, 2500}, "noise(n)", "partialsort(x, length(x) ÷ 2)"},
	{"transpose", [2]int{12, 140}, "reshape(noise(n * n), n, n)", "permutedims(x)[2]"},
	{"boxed", [2]int{12, 900}, "Real[isodd(v) ? v : v / 2 for v in noise(n)]", "sum(x)"},
	{"list", [2]int{30, 4000}, "Ref(n)", "l = nothing; for i in 1:x[]; l = Link(i, l); end; l.value"},
	{"edits", [2]int{8, 90}, "noise(n) .% 4", `row = collect(0:length(x))
    for a in x
        corner = row[1]; row[1] += 1
        for j in eachindex(x)
            corner, row[j+1] = row[j+1], min(row[j+1] + 1, row[j] + 1, corner + (a != x[end+1-j]))
        end
    end
    row[end]`},
}

const prelude = `noise(n) = [Int(hash(i) % 1_000_003) for i in 1:n]
spin(seconds) = (stop = time() + seconds; while time() < stop; end)
mutable struct Link
    value::Int
    next::Union{Link,Nothing}
end
`
