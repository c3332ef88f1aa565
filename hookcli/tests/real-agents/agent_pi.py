"""Pi, headless, with the scripted model as a custom provider."""

from __future__ import annotations

from pathlib import Path

from chat_completions import chat_api, tool_results
from isolation import npm_install, with_newer_node
from one_run import PROMPT, report
from scripted import Mock
from stage import MOCK_URL, Json, Stage

VERSION = "1.10.0"
PROVIDER = {
    "baseUrl": f"{MOCK_URL}/v1",
    "api": "openai-completions",
    "apiKey": "dummy-key",
    "models": [{"id": "scripted"}],
}


def install(version: str) -> Path:
    return with_newer_node(npm_install("@earendil-works/pi-coding-agent", version) / ".bin/pi")


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, chat_api).script
    stage.write(stage.home / ".pi/agent/models.json", {"providers": {"mock": PROVIDER}})
    stage.env.update(PI_OFFLINE="1")
    stage.prepare(stage.scenario)
    prompt = stage.scenario.get("prompt", PROMPT)
    run = stage.run([program, "--model", "mock/scripted", "-p", prompt, *stage.scenario.get("args", [])])
    return report(stage, script, run, tool_results(script))
