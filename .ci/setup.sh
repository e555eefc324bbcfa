# shellcheck shell=bash
# Installs the tools that the scripts in this folder use. They source it from the repository's root.
tools=$PWD/target/tools
# Debug information and incremental state slow a build down, and nothing here reads them.
export CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0 CARGO_INCREMENTAL=0
step() { printf '\n== %s (at %d s)\n' "$1" "$SECONDS"; }

step "Tools"
missing=()
command -v nginx >/dev/null || [ -x /usr/sbin/nginx ] || missing+=(nginx-light)
command -v "${CHROMIUM:-chromium}" >/dev/null || missing+=(chromium)
for program in curl openssl shellcheck; do
  command -v "$program" >/dev/null || missing+=("$program")
done
for package in apache2 cmark-gfm jekyll ruby-kramdown-parser-gfm \
  ruby-jekyll-{optional-front-matter,readme-index,redirect-from,feed,relative-links}; do
  dpkg -s "$package" &>/dev/null || missing+=("$package")
done
if [ ${#missing[@]} -gt 0 ]; then
  as_root=(env DEBIAN_FRONTEND=noninteractive)
  [ "$(id -u)" = 0 ] || as_root=(sudo "${as_root[@]}")
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" apt-get install -y -qq "${missing[@]}" >/dev/null
fi
{ cargo clippy --version && cargo fmt --version; } >/dev/null || rustup component add clippy rustfmt
mkdir -p "$tools/node"
python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet --disable-pip-version-check -r .ci/requirements.txt
[ -x "$tools/conda/bin/mdbook" ] || micromamba create -q -y -p "$tools/conda" -c conda-forge actionlint hugo mdbook
cp .ci/package.json .ci/eslint.config.mjs .ci/stylelint.config.mjs "$tools/node"
npm install --silent --prefix "$tools/node"
PATH=$tools/python/bin:$tools/node/node_modules/.bin:$PATH:$tools/conda/bin:/usr/sbin
