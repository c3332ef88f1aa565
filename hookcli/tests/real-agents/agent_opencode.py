"""OpenCode, headless, with the scripted model as a custom provider."""

from __future__ import annotations

import json
import sys
from pathlib import Path

from chat_completions import chat_api, tool_results
from isolation import npm_install
from one_run import PROMPT, report
from scripted import Mock
from stage import MOCK_URL, Json, Stage

VERSION = "1.19.5"
PROVIDER = {
    "npm": "@ai-sdk/openai-compatible",
    "options": {"baseURL": f"{MOCK_URL}/v1", "apiKey": "dummy-key"},
    "models": {"scripted": {}},
}


def install(version: str) -> Path:
    programs = sorted(npm_install("opencode-ai", version).glob("opencode-linux-*/bin/opencode"))
    return programs[0] if programs else sys.exit(f"version {version} ships no native client for this machine")


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, chat_api).script
    config = {"provider": {"mock": PROVIDER}, "permission": "allow"}
    stage.env.update(OPENCODE_CONFIG_CONTENT=json.dumps(config), OPENCODE_DISABLE_MODELS_FETCH="1")
    # It would wait for npm to fetch its plugin types, which no plugin of ours uses.
    stage.env.update(npm_config_offline="true")
    stage.prepare(stage.scenario)
    prompt = stage.scenario.get("prompt", PROMPT)
    run = stage.run([program, "run", "--model", "mock/scripted", prompt, *stage.scenario.get("args", [])])
    return report(stage, script, run, tool_results(script))
