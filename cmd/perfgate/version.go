package main

import "runtime/debug"

// version is set for a release by -ldflags "-X main.version=v1.2.3".
var version string

// buildVersion is the release's version, else the one that Go recorded.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
