name: Release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read
jobs:
  check:
    strategy:
      matrix:
        script: [run, release]
    runs-on: ubuntu-latest
    env:
      CHROMIUM: /usr/bin/google-chrome
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - run: bash .ci/${{ matrix.script }}
  test:
    strategy:
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo test --locked
  build:
    strategy:
      matrix:
        include:
          # A static binary runs on glibc too, so its wheel carries both tags.
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, tags: --compatibility manylinux2014 musllinux_1_2 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl, tags: --compatibility manylinux2014 musllinux_1_2 }
          - { os: macos-latest, target: aarch64-apple-darwin, tags: "" }
          # Training runs the program, and this one is not for the runner's processor.
          - { os: macos-latest, target: x86_64-apple-darwin, tags: "", untrained: true }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, tags: "" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      TAGS: ${{ matrix.tags }}
      UNTRAINED: ${{ matrix.untrained }}
    steps:
      - uses: actions/checkout@v4
      - name: Check that the tag is the version
        run: grep -qx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y musl-tools
      - run: rustup update stable && rustup target add "$TARGET" && rustup component add llvm-tools
      - name: Build the wheel and the archive
        run: |
          read -r -a tags <<<"$TAGS"
          program=linkproof
          if [ "$RUNNER_OS" = Windows ]; then program=linkproof.exe; fi
          build=(pipx run maturin build --profile dist --strip --target "$TARGET" --out dist "${tags[@]}")
          if [ -z "$UNTRAINED" ]; then
            build=(python scripts/build_trained.py "target/$TARGET/dist/$program" "${build[@]}")
          fi
          "${build[@]}"
          tar -czf "dist/linkproof-$TARGET.tar.gz" LICENSE-APACHE LICENSE-MIT -C "target/$TARGET/dist" "$program"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist
  npm:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: binaries
      - name: Pack the launcher and a package for each platform
        run: |
          for folder in binaries/*; do tar -xzf "$folder"/*.tar.gz -C "$folder"; done
          node npm/pack.mjs binaries dist
      - name: Install them and run the program
        working-directory: ${{ runner.temp }}
        run: |
          npm install --offline "$GITHUB_WORKSPACE"/dist/linkproof-{linux-x64-,}"${GITHUB_REF_NAME#v}".tgz
          npx --no-install linkproof --version
      - uses: actions/upload-artifact@v4
        with:
          name: npm
          path: dist
  publish:
    needs: [check, test, build, npm]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - name: Publish the files and their checksums
        working-directory: dist
        run: |
          cp ../install/install.sh .
          sha256sum -- *.tar.gz *.whl *.tgz install.sh >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}
