#!/usr/bin/env bash
# Gets the perfgate binary for action.yml.
#   binary.sh locate       downloads a release's binary, or says where the build goes and its cache key
#   binary.sh build FILE   builds it from the Action's own source
#   binary.sh source_hash  identifies that source
set -euo pipefail
source_dir=$(cd "$(dirname "$0")/../.." && pwd)
suffix=
[[ ${RUNNER_OS:-} == Windows ]] && suffix=.exe

fail() {
  echo "::error::$1"
  exit 2
}

# The cache's own hashing reads only the workspace, where a remote action is not.
source_hash() {
  cd "$source_dir"
  local names
  names=$(find go.mod go.sum cmd gate render targets -type f ! -name '*_test.go' ! -path '*/testdata/*' | LC_ALL=C sort)
  { echo "$names" && xargs cat <<<"$names"; } | git hash-object --stdin
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi
}

# download URL SUM FILE
download() {
  curl --fail --silent --show-error --location --connect-timeout 10 --max-time 300 --retry 2 \
    "$1" --output "$3" || return
  [[ $(sha256 <"$3") == "$2 "* ]] && return
  echo "$1 does not have the expected checksum." >&2
  return 1
}

# The runner's platform, as Go names it.
platform() {
  local os=${RUNNER_OS/macOS/darwin} arch=${RUNNER_ARCH/X64/amd64}
  echo "$os-$arch" | tr '[:upper:]' '[:lower:]'
}

# from_release SOURCE_HASH FILE
# A release's commit lists its archives in .github/release.txt, each with the source that it was built from.
# So a branch that was made from a release, and edited, is built.
from_release() {
  local source platform sum url archive=$2.tar.gz
  [[ -f $source_dir/.github/release.txt ]] || return
  while read -r source platform sum url; do
    [[ $source == "$1" && $platform == "$(platform)" ]] || continue
    mkdir -p "$(dirname "$2")"
    if download "$url" "$sum" "$archive" &&
      tar -xzOf - "$(basename "$url" .tar.gz)/perfgate$suffix" <"$archive" >"$2.part"; then
      chmod +x "$2.part" && mv "$2.part" "$2" && return
    fi
    echo "::warning::perfgate could not get its release's binary, and builds itself instead."
  done <"$source_dir/.github/release.txt"
  return 1
}

locate() {
  local path hash key=
  if [[ -n $PERFGATE_BINARY ]]; then
    path=$(command -v -- "$PERFGATE_BINARY" || command -v -- "./$PERFGATE_BINARY") ||
      fail "The input binary names no executable file."
  else
    command -v git >/dev/null || fail "perfgate needs git on PATH."
    hash=$(source_hash)
    key=perfgate-binary-$(platform)-$(git hash-object --stdin <<<"$hash $PERFGATE_REF")
    path=$RUNNER_TEMP/$key/perfgate$suffix
    # An earlier step of this job may have got it.
    if [[ -x $path ]] || from_release "$hash" "$path"; then key=; fi
  fi
  printf 'path=%s\nkey=%s\n' "$path" "$key" >>"$GITHUB_OUTPUT"
}

# The newest Go at hand. Any from 1.21 on would do, but an old one first downloads the toolchain that go.mod asks for.
find_go() {
  local go best='' best_version=21000 version
  for go in go "${RUNNER_TOOL_CACHE:-/nonexistent}"/go/*/*/bin/go"$suffix"; do
    [[ $(GOTOOLCHAIN=local "$go" version 2>/dev/null) =~ go1\.([0-9]+)\.([0-9]+) ]] || continue
    version=$((BASH_REMATCH[1] * 1000 + BASH_REMATCH[2]))
    if ((version >= best_version)); then best=$go best_version=$version; fi
  done
  [[ -n $best ]] && echo "$best"
}

# actions/setup-go would change PATH and GOTOOLCHAIN for the rest of the job.
# This version need not follow go.mod: Go checks a newer toolchain's sum itself.
download_go() {
  local version=1.26.7 sum dir=$RUNNER_TEMP/perfgate-go
  case $(platform) in
    linux-amd64) sum=ffb5f8de10c62550dfddab66b36b57030721e0a44a3218e9e1181d7b59f121ca ;;
    linux-arm64) sum=5a4ec883379d51ee9ce1040d5e87f8d35e20387574dd8c947feb01eabc3c1b37 ;;
    darwin-amd64) sum=92e8b34bff3c89ab16404c595669ac8cb004cc2f676dcbd1f5b87a6b8def3b47 ;;
    darwin-arm64) sum=020a1e8224811be75163e920bc77e0926a1390a6aeea19bdcf23f74b9d749f6d ;;
    *) return 1 ;;
  esac
  mkdir -p "$dir" || return
  download "https://go.dev/dl/go$version.$(platform).tar.gz" "$sum" "$dir.tar.gz" || return
  tar -xzf "$dir.tar.gz" -C "$dir" && echo "$dir/go/bin/go"
}

build() {
  local go version=${PERFGATE_REF//[^A-Za-z0-9._+\/-]/}
  # The job's own settings for Go are not meant for this build.
  unset GOROOT GOFLAGS GOOS GOARCH
  go=$(find_go || download_go) || fail "perfgate could not get Go to build itself. Put Go on PATH, or give the input binary."
  cd "$source_dir"
  # Debugging information and inlining take much of the build's time, and a run's time is Julia's.
  GOTOOLCHAIN=auto GOWORK=off CGO_ENABLED=0 "$go" build -buildvcs=false -gcflags='all=-dwarf=false -l' \
    -ldflags "-s -w -X main.version=$version" -o "$1" ./cmd/perfgate
}

"$@"
