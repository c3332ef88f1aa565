"""Keeps an agent away from the network, other processes, and the user's environment and home."""

from __future__ import annotations

import fcntl
import json
import os
import shutil
import socket
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from stage import Json

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1


def npm_install(package: str, version: str) -> Path:
    """Returns the `node_modules` that holds the package. Install scripts never run."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hookcore-ci"
    prefix = Path(os.environ.get("TOOLS", cache)) / "real-agents" / f"{package.replace('/', '-')}-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            flags = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *flags, f"{package}@{version}"], check=True, stdout=sys.stderr)
            (prefix / "complete").touch()
    return prefix / "node_modules"


def run(argv: list[str], scenario: Json) -> Json:
    """Runs `argv SCRATCH_FOLDER` in new network, PID and mount namespaces, with no environment."""
    unshare = shutil.which("unshare") or sys.exit("`unshare` (util-linux) is not on PATH")
    flags = ["--net", "--pid", "--mount-proc", "--kill-child", *(["--map-root-user"] if os.getuid() else [])]
    # Not in /tmp, which the agents' own sandboxes leave writable.
    root = Path(tempfile.mkdtemp(prefix="real-agent-", dir="/var/tmp")).resolve()
    try:
        command = [unshare, *flags, *argv, str(root)]
        output = subprocess.check_output(command, input=json.dumps(scenario).encode(), env={})
    finally:
        if not scenario.get("keep"):
            shutil.rmtree(root, ignore_errors=True)
    return {**json.loads(output), "root": str(root)}


def enter() -> None:
    """Checks that this process has namespaces of its own, and switches their loopback interface on."""
    if os.getpid() != 1:
        sys.exit("--inside only runs as the first process of a new PID namespace")
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
