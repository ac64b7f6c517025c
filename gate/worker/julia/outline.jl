# The definitions in a source file, as Julia's own parser sees them. Nothing is evaluated.

"Macros that change only how the method after them is compiled."
const METHOD_MACROS = Symbol.("@", (
    :inline, :noinline, :propagate_inbounds, :inbounds, :assume_effects, :constprop, :pure, :nospecializeinfer,
    :generated, :fastmath, :views,
))

macro_name(@nospecialize(code))::Union{Symbol,Nothing} =
    Meta.isexpr(code, :macrocall) ? last_name((code::Expr).args[1]) : nothing

"Write code in a form that has no comments, layout or line numbers."
function write_plain(io::IOBuffer, @nospecialize(code))::Nothing
    if code isa Expr
        write(io, '(', code.head, ' ')
        macro_name(code) === Symbol("@__LINE__") && print(io, (code.args[2]::LineNumberNode).line)
        for part in code.args
            write_plain(io, part)
        end
        write(io, ')')
    elseif code isa Symbol
        write(io, code, ' ')
    elseif code isa QuoteNode
        write(io, ':')
        write_plain(io, code.value)
    elseif code isa String
        write(io, string(sizeof(code)), '"', code, '"')
    elseif !(code isa LineNumberNode)
        show(io, code)
        write(io, ' ')
    end
    return nothing
end

function plain(@nospecialize(code))::String
    io = IOBuffer()
    write_plain(io, code)
    return String(take!(io))
end

"Add the names in `code` to `names`. Of a benchmark, only what is evaluated where it stands counts."
function names_in!(names::Set{Symbol}, @nospecialize(code), evaluated::Bool)::Set{Symbol}
    code isa QuoteNode && return names_in!(names, code.value, evaluated)
    code isa GlobalRef && return names_in!(names, code.name, evaluated)
    code isa Symbol && evaluated && push!(names, code)
    code isa Expr || return names
    benchmark = macro_name(code) === Symbol("@benchmarkable")
    for (i, part) in enumerate(code.args)
        parameter = benchmark && i > 3 && Meta.isexpr(part, :(=)) && !(part.args[1] in (:setup, :teardown))
        names_in!(names, part, code.head === :$ || evaluated && (!benchmark || parameter))
    end
    return names
end

names_in(@nospecialize(code))::Vector{Any} = Any[String(name) for name in names_in!(Set{Symbol}(), code, true)]

function last_line(@nospecialize(code))::Int
    code isa LineNumberNode && return code.line
    line = 0
    if code isa Expr
        for part in code.args
            line = max(line, last_line(part))
        end
    end
    return line
end

"The name that a signature, a type's header or the left of an assignment defines."
function declared_name(@nospecialize(code))::String
    code isa Symbol && return String(code)
    code isa QuoteNode && return declared_name(code.value)
    code isa Expr && !isempty(code.args) || return ""
    callee = code.args[1]
    code.head === :call && Meta.isexpr(callee, :(::)) && return declared_name(callee.args[end])
    return declared_name(code.head === :. ? code.args[end] : callee)
end

"The method that `code` defines, under any macros, or `nothing`."
function method_in(@nospecialize(code))::Union{Expr,Nothing}
    code isa Expr || return nothing
    code.head === :macrocall && return method_in(code.args[end])
    return (code.head === :function || code.head === :(=)) && is_signature(code.args[1]) ? code : nothing
end

"Add the names that defining a method evaluates: those in its types, and not its own or its arguments'."
function signature_names!(names::Set{Symbol}, @nospecialize(code))::Set{Symbol}
    code isa Expr || return names
    typed = code.head === :(::) || code.head === :where
    for (i, part) in enumerate(code.args)
        typed && (i > 1 || length(code.args) == 1) ? names_in!(names, part, true) : signature_names!(names, part)
    end
    return names
end

function describe_method!(found::Reply, code::Expr, method::Expr)::Nothing
    signature = call = method.args[1]
    while call isa Expr && call.head !== :call
        call = call.args[1]
    end
    found["kind"], found["name"], found["signature"] = "method", declared_name(signature), plain(signature)
    found["qualified"] = call isa Expr && !(call.args[1] isa Symbol)
    found["macros"] = filter!(name -> startswith(name::String, '@'), names_in(code))
    # The long and the short form of one method are the same.
    text = plain(signature) * plain(method.args[end])
    wrapper = code
    while wrapper !== method
        macro_name(wrapper) in METHOD_MACROS || (found["wrapped"] = true)
        text *= plain(Expr(:macrocall, wrapper.args[1:(end - 1)]...))
        wrapper = wrapper.args[end]::Expr
    end
    found["text"] = text
    if !haskey(found, "wrapped")
        found["uses"] = Any[String(name) for name in signature_names!(Set{Symbol}(), signature)]
    end
    body = method.args[end]
    if Meta.isexpr(body, :block) && !isempty(body.args) && body.args[1] isa LineNumberNode
        found["line"] = (body.args[1]::LineNumberNode).line
    end
    return nothing
end

"Whether `code` calls nothing but `typeof`."
function is_inert(@nospecialize(code))::Bool
    code isa Expr || return true
    (code.head === :call ? code.args[1] === :typeof : code.head in (:tuple, :curly, :.)) || return false
    for part in code.args
        is_inert(part) || return false
    end
    return true
end

function kind_of(code::Expr)::String
    head = code.head
    head === :macrocall && Meta.isexpr(code.args[end], :struct) && return "type"
    head === :call && code.args[1] === :precompile && is_inert(Expr(:tuple, code.args[2:end]...)) && return "precompile"
    head in (:struct, :abstract, :primitive) && return "type"
    head in (:const, :global, :(=)) && return "constant"
    head in (:using, :import) && return "import"
    return head === :macro ? "macro" : "statement"
end

function definition(code::Expr, scope::String, line::Int)::Reply
    kind = kind_of(code)
    found = Reply(
        "kind" => kind, "scope" => scope, "line" => line, "end_line" => max(line, last_line(code)),
        "text" => plain(code), "uses" => names_in(code),
    )
    method = method_in(code)
    if method !== nothing
        describe_method!(found, code, method)
    elseif kind == "type"
        header = code.head === :macrocall ? code.args[end]::Expr : code
        found["name"] = declared_name(header.args[header.head === :struct ? 2 : 1])
    elseif kind == "constant" || kind == "macro"
        found["name"] = (kind == "macro" ? "@" : "") * declared_name(code)
    end
    return found
end

"Add the definitions in `code`. `scope` says in which modules and branches they stand."
function outline!(found::Vector{Any}, @nospecialize(code), scope::String, line::Int)::Nothing
    code isa Expr || return nothing
    parts, name = code.args, macro_name(code)
    if code.head === :toplevel || code.head === :block
        for part in parts
            part isa LineNumberNode ? (line = part.line) : outline!(found, part, scope, line)
        end
    elseif code.head === :module
        push!(found, definition(Expr(:module, parts[1:(end - 1)]...), scope, line))
        outline!(found, parts[end], scope * plain(parts[end - 1]), line)
    elseif code.head === :if || code.head === :elseif
        push!(found, definition(Expr(:if, parts[1]), scope, line))
        for i in 2:length(parts)
            outline!(found, parts[i], string(scope, plain(parts[1]), i), line)
        end
    elseif name === Symbol("@static") && Meta.isexpr(parts[end], :if)
        outline!(found, parts[end], scope, line)
    elseif name === Symbol("@doc") && length(parts) == 4
        # A docstring counts only for the code that it interpolates.
        for part in (Meta.isexpr(parts[3], :string) ? parts[3].args : parts[3:3])
            part isa Expr && !endswith(String(something(macro_name(part), :none)), "_str") || continue
            push!(found, definition(Expr(:string, part), scope, line))
        end
        is_signature(parts[4]) || outline!(found, parts[4], scope, line)
    elseif code.head === :export || code.head === :public
        for part in parts
            exported = definition(Expr(code.head, part), scope, line)
            exported["kind"], exported["name"] = "export", declared_name(part)
            push!(found, exported)
        end
    else
        push!(found, definition(code, scope, line))
    end
    return nothing
end

function outline_text(text::String)::Reply
    code, found = Meta.parseall(text)::Expr, Any[]
    for part in code.args
        Meta.isexpr(part, :error) || Meta.isexpr(part, :incomplete) || continue
        return Reply("broken" => true)
    end
    outline!(found, code, "", 1)
    return Reply("definitions" => found)
end

VERBS["definitions"] = args -> outline_text(args[1])

# Running it once compiles what it reaches only through dynamic calls.
outline_text("""
    module M
    export f
    "A \$(1 + 1) docstring."
    @inline f(x::Int, y=0x01; z=1.0) where {T} = x == 'c' ? true : nothing
    struct S{T} <: A; x::T; end
    const C = @benchmarkable f(\$x) evals=1
    @static if C; precompile(f, (Int,)); end
    end
    """)
