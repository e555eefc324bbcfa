#!/bin/sh
# Installs the program of a release, after verifying its checksum.
#
#     sh install.sh RELEASE FOLDER
#
# RELEASE is the address of the release's files, which ends with `/releases/download/TAG`.
# The exit status is 3 if the release does not exist or has no program for this system.
set -eu

NO_PROGRAM=3

fail() {
  echo "error: $1" >&2
  exit "${2:-2}"
}

rust_target() {
  case "$(uname -s) $(uname -m)" in
    "Linux x86_64") echo x86_64-unknown-linux-musl ;;
    "Linux aarch64") echo aarch64-unknown-linux-musl ;;
    "Darwin arm64") echo aarch64-apple-darwin ;;
    "Darwin x86_64") echo x86_64-apple-darwin ;;
    MINGW*x86_64 | MSYS*x86_64) echo x86_64-pc-windows-msvc ;;
    *) echo "$(uname -m)-$(uname -s)" ;;
  esac
}

download() {
  status=$(curl --silent --show-error --location --retry 2 --write-out '%{http_code}' \
    --output "$work/$1" -- "$release/$1") || fail "cannot download $release/$1"
  case $status in
    200) ;;
    404) fail "there is no $release/$1" "$NO_PROGRAM" ;;
    *) fail "cannot download $release/$1: the server answers $status" ;;
  esac
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

# The work is in a function so that a script that arrives only in part does nothing.
main() {
  [ $# -eq 2 ] || fail "usage: sh install.sh RELEASE FOLDER"
  release=${1%/}
  folder=$2
  archive=linkproof-$(rust_target).tar.gz
  case $archive in
    *windows*) program=linkproof.exe ;;
    *) program=linkproof ;;
  esac
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT

  download SHA256SUMS
  download "$archive"
  grep -qxF "$(sha256 <"$work/$archive")  $archive" "$work/SHA256SUMS" ||
    fail "$archive does not have the checksum that its release lists"
  (cd "$work" && tar -xzf "$archive" "$program")
  mkdir -p -- "$folder"
  mv -f -- "$work/$program" "$folder/$program"
  echo "Installed $folder/$program"
}

main "$@"
