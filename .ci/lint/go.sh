# Checks the format of all Go, and vets it on the generated bindings.
set -euo pipefail

unformatted=$(gofmt -l plugins hookcli/templates)
[ -z "$unformatted" ] || { echo "gofmt would change: $unformatted" >&2 && exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cargo build --quiet --workspace --bins
"${CARGO_TARGET_DIR:-target}/debug/hookcli" --home-dir "$scratch" policy new "$scratch/template" --lang go >/dev/null
mkdir "$scratch/template/conformance"
cp plugins/conformance/policy.go "$scratch/template/conformance/"
cd "$scratch/template"
GOOS=wasip1 GOARCH=wasm go vet -mod=mod ./... hookpolicy
