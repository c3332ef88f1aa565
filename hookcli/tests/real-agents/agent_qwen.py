"""Qwen Code, headless, with the scripted model as its OpenAI provider."""

from __future__ import annotations

from pathlib import Path

from chat_completions import chat_api, tool_results
from isolation import npm_install, with_newer_node
from one_run import PROMPT, report
from scripted import Mock
from stage import MOCK_URL, Json, Stage

VERSION = "0.24.4"


def install(version: str) -> Path:
    return with_newer_node(npm_install("@qwen-code/qwen-code", version) / ".bin/qwen")


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, chat_api).script
    stage.env.update(OPENAI_BASE_URL=f"{MOCK_URL}/v1", OPENAI_API_KEY="dummy-key", OPENAI_MODEL="scripted")
    stage.prepare(stage.scenario)
    prompt = stage.scenario.get("prompt", PROMPT)
    run = stage.run([program, "--auth-type", "openai", "-p", prompt, *stage.scenario.get("args", [])])
    return report(stage, script, run, tool_results(script))
