# A Go that builds components. Where there is no micromamba, 1.25 or newer must be on PATH.

if command -v micromamba >/dev/null; then
    [ -x "$TOOLS/go-1.26.3/bin/go" ] || micromamba create -qy -p "$TOOLS/go-1.26.3" -c conda-forge go-nocgo=1.26.3
    export PATH="$TOOLS/go-1.26.3/bin:$PATH"
fi

# The bindings need one Go module. The crate that generates them has a copy, which is served from a folder.
go_module=go.bytecodealliance.org/pkg go_version=v0.2.2 go_proxy="$TOOLS/go-proxy"
if [ ! -e "$go_proxy/$go_module/@v/$go_version.zip" ]; then
    go_crate=$(cargo metadata --format-version 1 --locked | python3 -c '
import json, sys
print(next(it["manifest_path"] for it in json.load(sys.stdin)["packages"] if it["name"] == "wit-bindgen-go"))')
    mkdir -p "$go_proxy/$go_module/@v" "$go_proxy/stage/$go_module@$go_version"
    cp -R "${go_crate%/*}"/src/pkg/{go.mod,LICENSE,wit} "$go_proxy/stage/$go_module@$go_version/"
    cp "${go_crate%/*}/src/pkg/go.mod" "$go_proxy/$go_module/@v/$go_version.mod"
    echo "{\"Version\": \"$go_version\"}" >"$go_proxy/$go_module/@v/$go_version.info"
    (cd "$go_proxy/stage" && find . -type f -printf '%P\n' | python3 -c '
import sys, zipfile
with zipfile.ZipFile(sys.argv[1], "w", strict_timestamps=False) as archive:
    for name in sys.stdin.read().split():
        archive.write(name)' "$go_proxy/$go_module/@v/$go_version.zip")
fi
export GOPROXY="file://$go_proxy" GOSUMDB=off GOMODCACHE="$TOOLS/go-modules" GOFLAGS=-modcacherw
