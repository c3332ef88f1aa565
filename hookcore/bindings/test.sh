#!/usr/bin/env bash
# Type-checks both bindings, and tests them against the real frameworks. `.ci/run bindings` installs those and runs this.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"
root=$(cd ../.. && pwd)

# With the whole workspace's features, so that nothing is compiled twice.
cargo build --quiet --workspace --lib
built=${CARGO_TARGET_DIR:-$root/target}/debug
stage=$(mktemp -d -p "$FRAMEWORKS")
trap 'rm -rf "$stage"' EXIT
mkdir -p "$stage/python" "$stage/home"
cp -R python/hookcore "$stage/python/"
cp "$built/libhookcore_python.so" "$stage/python/hookcore/_native.abi3.so"
cp -R node "$stage/node"
cp "$built/libhookcore_node.so" "$stage/node/hookcore.linux-$(node -p process.arch).node"

# The Claude Agent SDK starts the real agent, so all run with an empty environment and no network but loopback.
isolated() {
    local user=()
    [ "$(id -u)" = 0 ] || user=(--map-root-user)
    env -i PATH="$NODE_22:$FRAMEWORKS/venv/bin:$PATH" HOME="$stage/home" HOOKCORE_ROOT="$root" \
        PYTHONPATH="$stage/python" PYTHONDONTWRITEBYTECODE=1 \
        unshare --net "${user[@]}" sh -c 'ip link set lo up && exec "$@"' - "$@"
}

python() {
    isolated mypy --strict --cache-dir "$FRAMEWORKS/mypy-cache" "$stage/python/hookcore"
    isolated pytest --quiet -p no:cacheprovider python/tests
}

javascript() {
    cd "$stage/node"
    isolated "$FRAMEWORKS/node_modules/.bin/tsc"
    isolated node --test --test-reporter dot test/host.test.js test/adapters.test.js
}

python &
javascript
wait $!
