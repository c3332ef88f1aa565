"""Factory Droid, headless and air-gapped, with the scripted model as a custom model."""

from __future__ import annotations

import platform
from pathlib import Path

from chat_completions import chat_api, tool_results
from isolation import npm_install
from one_run import PROMPT, report
from scripted import Mock
from stage import MOCK_URL, Json, Stage

VERSION = "0.225.2"
MODEL = {
    "model": "scripted",
    "id": "custom:scripted-0",
    "displayName": "scripted",
    "baseUrl": f"{MOCK_URL}/v1",
    "apiKey": "dummy-key",
    "provider": "generic-chat-completion-api",
}


def install(version: str) -> Path:
    package = "@factory/cli-linux-" + {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    return npm_install(package, version) / package / "bin/droid"


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, chat_api).script
    stage.write(stage.home / ".factory/settings.json", {"customModels": [MODEL]})
    stage.env.update(FACTORY_AIRGAP_ENABLED="true")
    stage.prepare(stage.scenario)
    prompt = stage.scenario.get("prompt", PROMPT)
    run = stage.run([program, "exec", "--model", MODEL["id"], *stage.scenario.get("args", []), prompt])
    return report(stage, script, run, tool_results(script))
