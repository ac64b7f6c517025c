package render

// Plain makes text safe to print as one line of a terminal or a CI log.
func Plain(text string) string { return inert(plain(text)) }
