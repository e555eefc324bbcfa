#!/usr/bin/env bash
# For the Action's `since` input: fetches what the clone in the current folder lacks to compare HEAD
# with the branch, tag or commit $1. Prints the value to pass to --since.
# If fetching fails, linkproof itself then says what is missing.
set -euo pipefail

since=$1

git() {
  # With husky, the hooks are files of the checkout, and a fetch runs one.
  command git -c core.hooksPath=/dev/null -c core.fsmonitor= "$@"
}
fetch() {
  git fetch --quiet --no-tags --no-recurse-submodules "$@" >&2
}
has_base() {
  git merge-base --end-of-options "$since" HEAD >/dev/null 2>&1
}
is_shallow() {
  [ "$(git rev-parse --is-shallow-repository 2>/dev/null)" = true ]
}

if ! has_base && head=$(git rev-parse --verify --quiet HEAD); then
  tips=("$head")
  name=${since#origin/}
  # A name such as `HEAD~1` is nothing to fetch, and `a:b` would write to a branch.
  if [ "${name#-}" = "$name" ] && git check-ref-format --allow-onelevel "$name"; then
    depth=()
    if is_shallow; then depth=(--depth=1); fi
    if fetch ${depth[@]+"${depth[@]}"} origin "$name"; then
      since=$(git rev-parse 'FETCH_HEAD^{commit}')
      tips+=("$since")
    fi
  fi
  # The merge commit of a pull request needs only its parents. The last depth is git's word for all.
  for commits in 2 50 1000 2147483647; do
    if has_base || ! is_shallow; then break; fi
    fetch --depth="$commits" origin "${tips[@]}" || break
  done
fi
printf '%s\n' "$since"
