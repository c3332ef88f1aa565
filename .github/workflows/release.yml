name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x64 }
          - { os: ubuntu-24.04-arm, name: linux-arm64 }
          - { os: macos-15-intel, name: darwin-x64 }
          - { os: macos-latest, name: darwin-arm64 }
          - { os: windows-latest, name: win32-x64, suffix: .exe }
          - { os: windows-11-arm, name: win32-arm64, suffix: .exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      NAME: ${{ matrix.name }}
      BINARY: hookcli${{ matrix.suffix }}
      PYTHON: python
      RUSTUP_TOOLCHAIN: 1.95.0
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build -p hookcli --release --locked
      - name: Check that it needs no glibc
        if: runner.os == 'Linux'
        run: file target/release/hookcli | grep 'static-pie'
      - name: Pack
        run: |
          hookcli/packaging/build.sh --binary "target/release/$BINARY" out
          cp "target/release/$BINARY" .
          tar czf "out/hookcli-$GITHUB_REF_NAME-$NAME.tar.gz" "$BINARY" README.md LICENSE-APACHE LICENSE-MIT
          tar czf "out/claude-plugin-$GITHUB_REF_NAME-$NAME.tar.gz" -C out claude-plugin
      - name: Check that each package guards
        run: |
          python -m venv wheel && python -m pip --python wheel install --no-index out/*.whl
          npm install --prefix tarballs --offline ./out/*.tgz
          for program in wheel/*/"$BINARY" tarballs/node_modules/.bin/hookcli "out/claude-plugin/libexec/$BINARY"; do
            "$program" check 'git status'
            "$program" check 'git push --force origin main' > verdict || true
            grep 'deny (git' verdict
          done
      - name: Build the Python binding
        uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out out --manifest-path hookcore/bindings/python/Cargo.toml
          manylinux: "2_28"
      - run: npm run build --prefix hookcore/bindings/node
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: |
            out/*.whl
            out/*.tgz
            out/*.tar.gz
      - uses: actions/upload-artifact@v4
        with:
          name: addon-${{ matrix.name }}
          path: hookcore/bindings/node/*.node

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - name: Gather
        # Every platform makes the same launcher package for npm, so one copy is kept.
        run: |
          mkdir out
          mv artifacts/addon-*/* hookcore/bindings/node/
          for file in artifacts/*/*; do mv -f "$file" out/; done
          npm pack --ignore-scripts --pack-destination out ./hookcore/bindings/node
          (cd out && sha256sum -- * > ../SHA256SUMS)
      - run: gh release create "$GITHUB_REF_NAME" --generate-notes out/* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
