#!/usr/bin/env bash
# The Action's last step, which runs the check. Inputs arrive in the environment, and are never read as code.
set -euo pipefail

arguments=()
add() {
  if [ -n "$2" ]; then arguments+=("$1=$2"); fi
}
case "${INPUT_MARKDOWN:-false}" in
  true | True | TRUE) arguments+=(--markdown) ;;
  false | False | FALSE) ;;
  *)
    echo "::error::the input markdown must be true or false"
    exit 2
    ;;
esac
# For the first push of a branch, GitHub gives a commit of zeros as the one before.
if [[ ! "${INPUT_SINCE:-}" =~ ^0*$ ]]; then
  clone=.
  if [ -d "${INPUT_PATH:-}" ]; then clone=$INPUT_PATH; fi
  since=$(cd -- "$clone" >/dev/null && bash "$GITHUB_ACTION_PATH/scripts/fetch_since.sh" "$INPUT_SINCE")
  add --since "$since"
fi
add --base-url "${INPUT_BASE_URL:-}"
add --host "${INPUT_HOST:-}"
add --sources "${INPUT_SOURCES:-}"
add --format "${INPUT_FORMAT:-}"
add --output "${INPUT_OUTPUT:-}"
add --config "${INPUT_CONFIG:-}"
# Split at white space, with no expansion. `read` ends with status 1 at the end of its input.
read -r -d '' -a more <<<"${INPUT_ARGS:-}" || true

# Git Bash would turn an argument such as `/blog/` into a Windows path.
export MSYS_NO_PATHCONV=1
export GITHUB_TOKEN=${GITHUB_TOKEN:-${INPUT_TOKEN:-}}
status=0
# The `+` forms keep the bash 3 of macOS from taking an empty array for an unset one.
"$LINKPROOF_HOME/bin/linkproof" ${arguments[@]+"${arguments[@]}"} ${more[@]+"${more[@]}"} -- ${INPUT_PATH:+"$INPUT_PATH"} || status=$?

outputs=${GITHUB_OUTPUT:-/dev/null}
echo "exit-code=$status" >>"$outputs"
if [ -f "${INPUT_OUTPUT:-}" ]; then echo "report=$INPUT_OUTPUT" >>"$outputs"; fi
case "$status ${INPUT_FAIL:-true}" in
  "1 false" | "1 False" | "1 FALSE") exit 0 ;;
  *) exit "$status" ;;
esac
