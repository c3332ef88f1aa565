# The toolchains of Python, JavaScript and C policies, and the linters of the first two.
# hookcli/templates and docs/authoring.md name the same componentize-py and jco.

apt_install clang lld wasi-libc libclang-rt-dev-wasm32 python3 python3-venv

# PyYAML is for the tests of bundling: pure Python, with an optional native part.
python_packages=(componentize-py==0.25.1 mypy==2.5.0 pytest==9.2.0 pyyaml==6.0.3 ruff==0.17.8 uv==0.13.15)
PYTHON_TOOLS="$TOOLS/python-$(cksum <<<"${python_packages[*]}" | cut -d' ' -f1)"
if [ ! -e "$PYTHON_TOOLS/installed" ]; then
    python3 -m venv --clear "$PYTHON_TOOLS"
    "$PYTHON_TOOLS/bin/pip" install --quiet --disable-pip-version-check "${python_packages[@]}"
    touch "$PYTHON_TOOLS/installed"
fi

# picomatch is for the tests of bundling: CommonJS.
js_packages=(
    @bytecodealliance/jco@1.42.0 @eslint/js@10.0.1 @types/node@20.19.43 eslint@10.17.0 globals@17.15.1 picomatch@4.0.7
    typescript@6.0.3 typescript-eslint@8.77.0
)
JS_TOOLS="$TOOLS/js-$(cksum <<<"${js_packages[*]}" | cut -d' ' -f1)"
if [ ! -e "$JS_TOOLS/installed" ]; then
    mkdir -p "$JS_TOOLS"
    npm install --silent --no-audit --no-fund --save-exact --prefix "$JS_TOOLS" "${js_packages[@]}"
    touch "$JS_TOOLS/installed"
fi

export PYTHON_TOOLS JS_TOOLS
# Last, so that `python3` stays the system's.
export PATH="$PATH:$PYTHON_TOOLS/bin:$JS_TOOLS/node_modules/.bin"
