# What the runtime needs of Julia beyond its public interface. A worker checks
# it all as it starts, so that a new Julia cannot quietly change a measurement.

"Each entry is a module or a type, and a name that it must have."
const INTERNALS = Tuple{Any,Symbol}[
    (Base, :gc_num), (Base, :GC_Diff), (Base, :gc_alloc_count), (Base, :gc_bytes),
    (Base.GC_Diff, :pause), (Base.GC_Num, :total_time), (Base.GC_Diff, :allocd),
    (Base, :cumulative_compile_timing), (Base, :cumulative_compile_time_ns),
    (Base, :root_module_exists), (Base, :root_module), (Base, :loaded_modules), (Base, :compilecache),
    (Base, :_string_n), (Base.CoreLogging, :_min_enabled_level), (Core.Compiler, :return_type), (Task, :rngState4),
    (Base, :visit), (Base, :uncompressed_ast), (Base, :datatype_fieldtypes), (Method, :specializations),
    (Method, :primary_world),
    (Base, :moduleroot), (Base, :remove_linenums!), (Base, :show_unquoted), (Base, :isvarargtype),
]

function check_internals()::Nothing
    for (owner, name) in INTERNALS
        present = owner isa Module ? isdefined(owner, name) : Base.fieldindex(owner::DataType, name, false) > 0
        present || error("Julia $VERSION has no $owner.$name, which perfgate needs; use an older Julia or a newer perfgate")
    end
    return nothing
end
