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

# actions/setup-go would change PATH and GOTOOLCHAIN for the rest of the job.
download_go() {
  local os arch url dir=$RUNNER_TEMP/perfgate-go
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) os=linux arch=amd64 ;;
    Linux-ARM64) os=linux arch=arm64 ;;
    macOS-X64) os=darwin arch=amd64 ;;
    macOS-ARM64) os=darwin arch=arm64 ;;
    *) return 1 ;;
  esac
  url=https://go.dev/dl/go$(sed -n 's/^go //p' "$source_dir/go.mod").$os-$arch.tar.gz
  mkdir -p "$dir" && curl --fail --silent --show-error --location --retry 3 "$url" | tar -xz -C "$dir" && echo "$dir/go/bin/go"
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
