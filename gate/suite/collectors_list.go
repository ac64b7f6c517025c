package suite

// Collectors returns the first Julia 1.x that has each collector; 0 stands for all.
func Collectors() map[string]int {
	since := map[string]int{}
	for name, c := range collectors {
		since[name] = c.sinceMinor
	}
	return since
}
