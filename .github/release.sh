#!/usr/bin/env bash
# Usage: .github/release.sh VERSION DIR URL [OS/ARCH...]
# Builds the archives as archives.sh does, commits their list on top of HEAD, and tags that commit. The Action at
# the tag so holds the checksums of its own binaries. The commit goes on no branch.
set -euo pipefail
cd "$(dirname "$0")/.."
[[ $1 =~ ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.]+)?$ ]] || { echo "The version must be such as v1.2.0." >&2 && exit 2; }
[[ -z $(git status --porcelain) ]] || { echo "The working tree has changes that are not committed." >&2 && exit 2; }
.github/archives.sh "$@"
git switch --quiet --detach
git add .github/release.txt
git commit --quiet --message "Release $1"
git tag "$1"
