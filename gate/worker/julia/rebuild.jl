# A build fixes the hash of every struct, and so the order of every Set and Dict,
# as well as the place of the code and any random constant. A worker that loads
# the package from its source has a build of its own, far sooner than by precompiling.

"Set Julia's `--compiled-modules` in this process, and return what it was."
function use_compiled_modules!(setting::Int8)::Int8
    offset = fieldoffset(Base.JLOptions, Base.fieldindex(Base.JLOptions, :use_compiled_modules))
    before = Base.JLOptions().use_compiled_modules
    unsafe_store!(Ptr{Int8}(cglobal(:jl_options) + offset), setting)
    return before
end

"Load a package from its source, and its dependencies as usual."
function require_source(id::Base.PkgId)::Nothing
    usual = use_compiled_modules!(Int8(0))
    # This is called as the package's first file is about to be read.
    push!(Base.include_callbacks, (_, _) -> use_compiled_modules!(usual))
    try
        Base.require(id)
    finally
        use_compiled_modules!(usual)
    end
    return nothing
end

function prefer_source()::Reply
    SUBJECT.from_source = true
    mute()
    shift_code()
    return Reply()
end

"Whether the package was loaded, and not from a compiled file."
is_from_source()::Bool = SUBJECT.from_source && Base.pkgorigins[SUBJECT.id].cachepath === nothing

VERBS["prefer-source"] = _ -> prefer_source()
