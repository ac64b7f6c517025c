"Returns whatever an untyped dictionary holds."
module LooseResult

# The missing return type is the fault.
tolerance(options::Dict{Symbol,Any}) = options[:tolerance]

end
