# Lints all Python, type-checks the SDK and its template, and runs the SDK's native tests.
set -euo pipefail

ruff check --quiet .
ruff format --quiet --check .

bindings=$(mktemp -d)
trap 'rm -rf "$bindings"' EXIT
componentize-py --quiet --wit-path wit --world policy bindings "$bindings/generated"
MYPYPATH="$bindings/generated:plugins/sdk/python:plugins/sdk/python/glue" \
    mypy --strict --follow-imports silent --python-version 3.11 \
    plugins/sdk/python/hookpolicy plugins/sdk/python/glue hookcli/templates/python/policy.py
MYPYPATH=plugins/sdk/python mypy --strict --disable-error-code import-untyped plugins/conformance
mypy --strict hookcli/packaging

PYTHONPATH=plugins/sdk/python pytest --quiet -p no:cacheprovider plugins/sdk/python/tests
