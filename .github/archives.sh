#!/usr/bin/env bash
# Usage: .github/archives.sh VERSION DIR [OS/ARCH...]
# Builds an archive for each platform into DIR, with their checksums in SHA256SUMS.
set -euo pipefail
version=$1
mkdir -p "$2"
out=$(cd "$2" && pwd)
shift 2
(($#)) || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
cd "$(dirname "$0")/.."
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

for platform; do
  name=perfgate-$version-${platform/\//-}
  mkdir "$work/$name"
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} \
    go build -trimpath -buildvcs=false -ldflags "-s -w -X main.version=$version" -o "$work/$name/" ./cmd/perfgate
  cp LICENSE README.md "$work/$name"
  tar --owner=0 --group=0 -czf "$out/$name.tar.gz" -C "$work" "$name"
done
cd "$out"
sha256sum "perfgate-$version"-*.tar.gz >SHA256SUMS
