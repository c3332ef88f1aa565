#!/bin/sh
# Makes the wheel, the npm tarballs and the Claude Code plugin from one binary: build.sh --binary BIN OUT
# Needs Python 3.9 and npm.
exec "${PYTHON:-python3}" -B "$(dirname "$0")/pack.py" "$@"
