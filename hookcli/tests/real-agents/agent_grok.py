"""Grok Build, headless, with the scripted Messages API as a custom model."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

from agent_claude import messages_api, what_the_model_heard
from isolation import npm_install
from one_run import PROMPT, report
from scripted import Answer, Mock, Script
from stage import MOCK_URL, Json, Stage

VERSION = "1.0.41"
CONFIG = f"""
[model.scripted]
model = "scripted"
base_url = "{MOCK_URL}/v1"
api_key = "dummy-key"
api_backend = "messages"
"""
UNPACK = "fs.writeFileSync(process.argv[2], zlib.brotliDecompressSync(fs.readFileSync(process.argv[1])), {mode: 0o755})"


def install(version: str) -> Path:
    """Its install script would unpack the program into the real home."""
    archives = sorted(npm_install("@xai-official/grok", version).glob("@xai-official/grok-linux-*/bin/grok.br"))
    if not archives:
        sys.exit(f"version {version} ships no native client for this machine")
    program = archives[0].with_suffix("")
    if not program.exists():
        unfinished = program.with_suffix(f".{os.getpid()}")
        subprocess.run(["node", "-e", UNPACK, archives[0], unfinished], check=True)
        unfinished.rename(program)
    return program


def api(script: Script, path: str, request: Json) -> Answer:
    """It asks for the session's title with a tool, which must use up no turn."""
    tools = [tool for tool in request.get("tools", []) if tool["name"] != "session_title"]
    return messages_api(script, path, {**request, "tools": tools})


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, api).script
    stage.write(stage.home / ".grok/config.toml", CONFIG)
    stage.prepare(stage.scenario)
    prompt = stage.scenario.get("prompt", PROMPT)
    run = stage.run([program, "--model", "scripted", "-p", prompt, *stage.scenario.get("args", [])])
    return report(stage, script, run, [call["model_was_told"] for call in what_the_model_heard(script)["calls"]])
