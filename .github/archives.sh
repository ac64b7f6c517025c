#!/usr/bin/env bash
# Usage: .github/archives.sh VERSION DIR URL [OS/ARCH...]
# Builds an archive for each platform into DIR, with their checksums in SHA256SUMS. It lists them in
# .github/release.txt as lying below URL, from which the Action at a commit with that file downloads them.
set -euo pipefail
version=$1 url=$3
mkdir -p "$2"
out=$(cd "$2" && pwd)
shift 3
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# copy_licences FROM TO fails if there is none.
copy_licences() {
  local found
  found=$(find "$1/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' -o -name PATENTS \))
  [[ -n $found ]] || { echo "$1 has no licence file." >&2 && return 1; }
  mkdir -p "$2"
  while read -r file; do install -m 644 "$file" "$2"; done <<<"$found"
}

# The licences of all that is in the binary: Go's library, the modules that are linked, and the report's scripts.
third_party() {
  local module dir
  copy_licences "$(go env GOROOT)" "$1/go"
  go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/perfgate | sort -u |
    while read -r module dir; do copy_licences "$dir" "$1/$module"; done
  for dir in render/page/third_party/*/; do copy_licences "$dir" "$1/$(basename "$dir")"; done
}

source=$(bash gate/action/binary.sh source_hash)
for platform; do
  export CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/}
  name=perfgate-$version-$GOOS-$GOARCH
  mkdir "$work/$name"
  go build -buildvcs=false -ldflags "-s -w -X main.version=$version" -o "$work/$name/" ./cmd/perfgate
  cp LICENSE README.md "$work/$name"
  third_party "$work/$name/third-party"
  tar --owner=0 --group=0 -czf "$out/$name.tar.gz" -C "$work" "$name"
  read -r sum _ < <(sha256sum <"$out/$name.tar.gz")
  echo "$source $GOOS-$GOARCH $sum $url/$name.tar.gz" >>"$work/release.txt"
done
cp "$work/release.txt" .github/release.txt
cd "$out"
sha256sum "perfgate-$version"-*.tar.gz >SHA256SUMS
