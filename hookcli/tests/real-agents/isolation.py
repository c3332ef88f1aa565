"""Keeps an agent away from the network, other processes, and the user's environment and home."""

from __future__ import annotations

import fcntl
import json
import os
import shlex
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


def tools() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hookcore-ci"
    return Path(os.environ.get("TOOLS", cache))


def npm_install(package: str, version: str) -> Path:
    """Returns the `node_modules` that holds the package. Install scripts never run."""
    prefix = tools() / "real-agents" / f"{package.replace('/', '-')}-{version}"
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (prefix / "complete").exists():
            flags = ["--prefix", str(prefix), "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *flags, f"{package}@{version}"], check=True, stdout=sys.stderr)
            (prefix / "complete").touch()
    return prefix / "node_modules"


def newer_node() -> Path:
    """The folder of a Node.js 22, which some agents need: the system's if it is as new, or else conda-forge's."""
    system = shutil.which("node")
    if system and int(subprocess.check_output([system, "-p", "parseInt(process.versions.node)"])) >= 22:
        return Path(system).resolve().parent
    prefix = tools() / "node-22"
    if not (prefix / "bin/node").exists():
        create = ["micromamba", "create", "-qy", "-p", str(prefix), "-c", "conda-forge", "nodejs=22"]
        subprocess.run(create, check=True, stdout=sys.stderr)
    return prefix / "bin"


def with_newer_node(script: Path) -> Path:
    """A program that runs the script with `newer_node`, whatever the PATH."""
    program = script.with_name(f"{script.name}-with-node-22")
    unfinished = program.with_suffix(f".{os.getpid()}")
    unfinished.write_text(
        f'#!/bin/sh\nPATH={shlex.quote(str(newer_node()))}:$PATH exec {shlex.quote(str(script))} "$@"\n'
    )
    unfinished.chmod(0o755)
    return unfinished.rename(program)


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
