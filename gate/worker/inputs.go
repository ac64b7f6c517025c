package worker

// Inputs says where a side's suite finds the files that it includes or reads: a
// path below From stands for the same path below To. The zero value moves nothing.
type Inputs struct {
	From, To string
	// Source lists the files and folders below From that are the packages themselves.
	Source []string
}
