#!/usr/bin/env bash
# The body of action.yml. Inputs arrive in the environment, and are never read as code.
set -euo pipefail

# Only linkproof gets the token, and no build script does.
token=${GITHUB_TOKEN:-${INPUT_TOKEN:-}}
unset GITHUB_TOKEN INPUT_TOKEN

home=$(mktemp -d "$RUNNER_TEMP/linkproof.XXXXXX")
mkdir "$home/bin"

case "$(uname -s) $(uname -m)" in
  "Linux x86_64") target=x86_64-unknown-linux-musl ;;
  "Linux aarch64") target=aarch64-unknown-linux-musl ;;
  "Darwin arm64") target=aarch64-apple-darwin ;;
  "Darwin x86_64") target=x86_64-apple-darwin ;;
  MINGW*x86_64 | MSYS*x86_64) target=x86_64-pc-windows-msvc ;;
  *) target=unknown ;;
esac
archive=linkproof-$target.tar.gz

download() {
  curl --fail --silent --location --retry 2 --output "$home/$1" "$RELEASES/download/$VERSION/$1"
}

sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -d ' ' -f 1
}

if [ -n "${VERSION:-}" ] && download SHA256SUMS && download "$archive"; then
  if ! grep -qxF "$(sha256 <"$home/$archive")  $archive" "$home/SHA256SUMS"; then
    echo "::error::$archive does not have the checksum that its release lists"
    exit 2
  fi
  (cd "$home/bin" && tar -xzf "../$archive")
else
  echo "There is no release for this version and system; building from source."
  # In the checkout, rustup would obey its rust-toolchain.toml, which can name any program.
  (cd "$GITHUB_ACTION_PATH" && cargo install --locked --path . --root "$home")
fi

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
add --base-url "${INPUT_BASE_URL:-}"
add --host "${INPUT_HOST:-}"
add --sources "${INPUT_SOURCES:-}"
add --format "${INPUT_FORMAT:-}"
add --output "${INPUT_OUTPUT:-}"
add --config "${INPUT_CONFIG:-}"
# Split at white space, with no expansion. `read` ends with status 1 at the end of its input.
read -r -d '' -a more <<<"${INPUT_ARGS:-}" || true

# Git Bash would turn an argument such as `/blog/` into a Windows path. Set any earlier, this would
# also keep it from converting the paths that curl and cargo are given.
export MSYS_NO_PATHCONV=1
status=0
# The `+` forms keep the bash 3 of macOS from taking an empty array for an unset one.
GITHUB_TOKEN=$token "$home/bin/linkproof" ${arguments[@]+"${arguments[@]}"} ${more[@]+"${more[@]}"} -- ${INPUT_PATH:+"$INPUT_PATH"} || status=$?

outputs=${GITHUB_OUTPUT:-/dev/null}
echo "exit-code=$status" >>"$outputs"
if [ -f "${INPUT_OUTPUT:-}" ]; then echo "report=$INPUT_OUTPUT" >>"$outputs"; fi
case "$status ${INPUT_FAIL:-true}" in
  "1 false" | "1 False" | "1 FALSE") exit 0 ;;
  *) exit "$status" ;;
esac
