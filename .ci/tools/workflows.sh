# The test runners and linters that the after-edit and stop-gate tests drive.

apt_install git python3-venv

export WORKFLOW_TOOLS="$TOOLS/workflows-1"
if [ ! -e "$WORKFLOW_TOOLS/installed" ]; then
    python3 -m venv "$WORKFLOW_TOOLS/venv"
    "$WORKFLOW_TOOLS/venv/bin/pip" install -q pytest==9.2.0 ruff==0.17.8
    npm install --silent --no-audit --no-fund --prefix "$WORKFLOW_TOOLS" vitest@3.2.4 vite@6.3.5 jest@30.5.2
    touch "$WORKFLOW_TOOLS/installed"
fi
