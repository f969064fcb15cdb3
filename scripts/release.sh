#!/usr/bin/env bash
# Builds release archives and their SHA-256 sums into dist/, or into $DIST.
#
#   scripts/release.sh v1.0.0              Linux, macOS and Windows on amd64 and arm64
#   scripts/release.sh v1.0.0 linux/arm64  only the targets named
set -euo pipefail
if [[ ! ${1:-} =~ ^[A-Za-z0-9][A-Za-z0-9.+_-]*$ ]]; then
  echo "usage: $0 VERSION [OS/ARCH...]" >&2
  exit 2
fi
version=$1
shift
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}

root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${DIST:=$root/dist}"
dist=$(cd "$DIST" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cd "$root"

archives=()
for target; do
  os=${target%/*} arch=${target#*/}
  name=tracemend_${version}_${os}_$arch
  mkdir "$stage/$name"
  cp README.md LICENSE "$stage/$name"
  CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags "-s -w -X main.version=$version" -o "$stage/$name/" ./cmd/tracemend
  if [ "$os" = windows ]; then
    archives+=("$name.zip")
    # git writes zip files, which spares the need for zip itself.
    (
      export GIT_DIR=$stage/$name.git GIT_WORK_TREE=$stage GIT_INDEX_FILE=$stage/$name.index
      cd "$stage"
      git init -q
      git add -f "$name"
      git archive -o "$dist/$name.zip" "$(git write-tree)"
    )
  else
    archives+=("$name.tar.gz")
    tar -czf "$dist/$name.tar.gz" -C "$stage" "$name"
  fi
done

cd "$dist"
sum=(sha256sum)
command -v sha256sum >/dev/null || sum=(shasum -a 256)
"${sum[@]}" "${archives[@]}" | tee "tracemend_${version}_SHA256SUMS"
