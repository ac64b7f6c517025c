package worker

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var (
	secretName = regexp.MustCompile(`(?i)TOKEN|SECRET|PASSW|PASSPHRASE|CREDENTIAL|APIKEY|COOKIE|WEBHOOK|` +
		`(^|_)(KEYS?|AUTH|AUTHORIZATION|PAT|PASS|JWT|DSN|ASKPASS)(_|$)|` +
		`^(ACTIONS_|INPUT_|GIT_CONFIG_)|^GITHUB_(ENV|OUTPUT|PATH|STATE|STEP_SUMMARY)$`)
	secretValue = regexp.MustCompile(`\bgh[opsur]_\w{20}|\bgithub_pat_|\bsk-[\w-]{20}|-----BEGIN |://[^/\s:@]*:[^/\s@]+@`)
	// Pkg needs these to reach private registries, and to get through a proxy.
	networkName = regexp.MustCompile(`(?i)^(SSH_AUTH_SOCK|SSH_(PUB_)?KEY_PATH|JULIA_PKG_SERVER|(HTTPS?|ALL)_PROXY)$`)
)

// IsSecret reports whether a variable looks like a credential, or is one through which
// a CI job is steered. With network, those that reaching a server takes are not.
func IsSecret(name, value string, network bool) bool {
	if network && networkName.MatchString(name) {
		return false
	}
	return secretName.MatchString(name) || secretValue.MatchString(value)
}

// environment is this process's own, less the secrets, plus vars.
func (j Julia) environment(network bool, vars ...string) []string {
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, value, _ := strings.Cut(entry, "=")
		withheld := slices.ContainsFunc(j.Withhold, func(held string) bool { return value != "" && value == os.Getenv(held) })
		return name == "JULIA_PROJECT" || withheld || IsSecret(name, value, network)
	})
	if j.Scratch != "" {
		env = append(env, temporary(j.Scratch)...)
	}
	return append(env, vars...)
}

// pathList joins the entries of a variable such as JULIA_DEPOT_PATH.
func pathList(entries ...string) string {
	return strings.Join(entries, string(os.PathListSeparator))
}
