# Sigstore's cosign, which our signatures are tested against. Where there is no micromamba, it must be on PATH.

if command -v micromamba >/dev/null; then
    [ -x "$TOOLS/cosign-3.0.4/bin/cosign" ] || micromamba create -qy -p "$TOOLS/cosign-3.0.4" -c conda-forge cosign=3.0.4
    export PATH="$PATH:$TOOLS/cosign-3.0.4/bin"
fi
