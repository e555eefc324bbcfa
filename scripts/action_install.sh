#!/usr/bin/env bash
# The Action's steps that get the program: `fetch`, and `build` if no release and no cache has it.
set -euo pipefail

# In the user's checkout, rustup would obey its rust-toolchain.toml, which can name any program.
cd "$GITHUB_ACTION_PATH"

# Only linkproof gets the token, and no build script does.
unset GITHUB_TOKEN

# The exit status of install.sh.
NO_PROGRAM=3

# The Action's ref, or the crate's tag if the Action is pinned to that tag's commit.
release_tag() {
  local tag tagged
  if [[ $VERSION =~ ^[0-9a-f]{40}$ ]]; then
    tag=v$(sed -n 's/^version = "\(.*\)"$/\1/p' Cargo.toml)
    tagged=$(GIT_TERMINAL_PROMPT=0 git ls-remote "${RELEASES%/releases}" "$tag" "$tag^{}") || true
    if [[ $tagged == *"$VERSION"* ]]; then
      echo "$tag"
      return
    fi
  fi
  echo "$VERSION"
}

# A hash of everything that the program is built from.
source_hash() {
  find Cargo.toml Cargo.lock src -type f | LC_ALL=C sort | git hash-object --stdin-paths |
    git hash-object --stdin
}

fetch() {
  local status=$NO_PROGRAM home key
  if [ -n "$VERSION" ]; then
    home=$(mktemp -d "$RUNNER_TEMP/linkproof.XXXXXX")
    status=0
    sh install/install.sh "$RELEASES/download/$(release_tag)" "$home/bin" 2>"$home/error" || status=$?
  fi
  if [ "$status" = "$NO_PROGRAM" ]; then
    echo "There is no release for this version and system, so a build is used."
    # A build needs the C library of the system that made it, and `ImageOS` names that system.
    key=linkproof-${ImageOS:-$(uname -s)}-$(uname -m)-$(source_hash)
    # The cache restores a folder only to the path that it was saved from.
    home=$RUNNER_TEMP/$key
    echo "cache-key=$key" >>"$GITHUB_OUTPUT"
  elif [ "$status" != 0 ]; then
    sed 's/^error: /::error::/' "$home/error"
    exit 2
  fi
  echo "home=$home" >>"$GITHUB_OUTPUT"
}

case $1 in
  fetch) fetch ;;
  build) cargo install --locked --force --path . --root "$LINKPROOF_HOME" ;;
esac
