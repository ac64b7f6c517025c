
# Code as a reader would write it, for the recorder and for trials.

"Drop the block that the parser puts around a closure's one expression."
function unwrap!(@nospecialize(code))
    code isa Expr || return code
    code.head === :-> && Meta.isexpr(code.args[2], :block, 1) && (code.args[2] = code.args[2].args[1])
    for part in code.args
        unwrap!(part)
    end
    return code
end

without_lines(@nospecialize(code)) = code isa Expr ? Base.remove_linenums!(copy(code)) : code

function code_text(@nospecialize(code))::String
    code isa Expr || return sprint(Base.show_unquoted, code)
    return replace(string(unwrap!(without_lines(code))), r"#= .*? =# " => "")
end
