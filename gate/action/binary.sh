#!/usr/bin/env bash
# Gets the perfgate binary for action.yml.
#   binary.sh locate       says where the binary is, or will be, and its cache key
#   binary.sh build FILE   builds it from the Action's own source
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
suffix=
[[ $RUNNER_OS == Windows ]] && suffix=.exe

fail() {
  echo "::error::$1"
  exit 2
}

# The cache's own hashing reads only the workspace, where a remote action is not.
source_hash() {
  cd "$source_dir"
  local names
  names=$(find go.mod go.sum cmd gate render targets -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort)
  { echo "$PERFGATE_REF $names" && xargs cat <<<"$names"; } | git hash-object --stdin
}

locate() {
  local path key=
  if [[ -n $PERFGATE_BINARY ]]; then
    path=$(command -v -- "$PERFGATE_BINARY" || command -v -- "./$PERFGATE_BINARY") ||
      fail "The input binary names no executable file."
  else
    command -v git >/dev/null || fail "perfgate needs git on PATH."
    key=perfgate-binary-$RUNNER_OS-$RUNNER_ARCH-$(source_hash)
    path=$RUNNER_TEMP/$key/perfgate$suffix
    # An earlier step of this job may have got it.
    [[ -x $path ]] && key=
  fi
  printf 'path=%s\nkey=%s\n' "$path" "$key" >>"$GITHUB_OUTPUT"
}

# Any Go from 1.21 on fetches the toolchain that go.mod asks for.
find_go() {
  local go
  for go in go "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin/go"$suffix"; do
    if [[ $(GOTOOLCHAIN=local "$go" version 2>/dev/null) =~ go1\.([0-9]+) ]] && ((BASH_REMATCH[1] >= 21)); then
      echo "$go"
      return
    fi
  done
  return 1
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# actions/setup-go would change PATH and GOTOOLCHAIN for the rest of the job.
# This version need not follow go.mod: Go checks a newer toolchain's sum itself.
download_go() {
  local version=1.26.7 platform sum dir=$RUNNER_TEMP/perfgate-go
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) platform=linux-amd64 sum=ffb5f8de10c62550dfddab66b36b57030721e0a44a3218e9e1181d7b59f121ca ;;
    Linux-ARM64) platform=linux-arm64 sum=5a4ec883379d51ee9ce1040d5e87f8d35e20387574dd8c947feb01eabc3c1b37 ;;
    macOS-X64) platform=darwin-amd64 sum=92e8b34bff3c89ab16404c595669ac8cb004cc2f676dcbd1f5b87a6b8def3b47 ;;
    macOS-ARM64) platform=darwin-arm64 sum=020a1e8224811be75163e920bc77e0926a1390a6aeea19bdcf23f74b9d749f6d ;;
    *) return 1 ;;
  esac
  mkdir -p "$dir" || return
  curl --fail --silent --show-error --location "https://go.dev/dl/go$version.$platform.tar.gz" --retry 3 --output "$dir.tar.gz" || return
  if [[ $(sha256 <"$dir.tar.gz") != "$sum "* ]]; then
    echo "The download of Go $version does not have the expected checksum." >&2
    return 1
  fi
  tar -xzf "$dir.tar.gz" -C "$dir" && echo "$dir/go/bin/go"
}

build() {
  local go version=${PERFGATE_REF//[^A-Za-z0-9._+\/-]/}
  # The job's own settings for Go are not meant for this build.
  unset GOROOT GOFLAGS GOOS GOARCH
  go=$(find_go || download_go) || fail "perfgate could not get Go to build itself. Put Go on PATH, or give the input binary."
  cd "$source_dir"
  GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 "$go" build -buildvcs=false -ldflags "-s -w -X main.version=$version" -o "$1" ./cmd/perfgate
}

"$@"
