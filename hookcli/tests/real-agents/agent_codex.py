"""Codex, headless, against a scripted Responses API. A call whose `input` is a string is a free-form one."""

from __future__ import annotations

import json
import sys
import uuid
from pathlib import Path

from isolation import npm_install
from one_run import PROMPT, report
from scripted import Answer, Mock, Script, event_stream
from stage import MOCK_URL, Json, Stage

VERSION = "0.177.3"
SETTINGS = {
    "model": "gpt-5.5",
    "model_provider": "mock",
    "model_providers.mock.name": "mock",
    "model_providers.mock.base_url": f"{MOCK_URL}/v1",
    "model_providers.mock.wire_api": "responses",
}
UNSANDBOXED = {"sandbox_mode": "danger-full-access"}


def install(version: str) -> Path:
    programs = sorted(npm_install("@openai/codex", version).glob("@openai/codex-linux-*/vendor/*/*/codex"))
    return programs[0] if programs else sys.exit(f"version {version} ships no native client for this machine")


def play(program: Path, stage: Stage) -> Json:
    script = Mock(stage.scenario, responses_api).script
    stage.prepare(stage.scenario)
    # Any `sandbox_mode` would switch off the profile in a config.toml.
    chosen = SETTINGS if stage.scenario.get("own_sandbox") else SETTINGS | UNSANDBOXED
    settings = [word for key, value in chosen.items() for word in ("-c", f"{key}={json.dumps(value)}")]
    arguments = ["exec", "--skip-git-repo-check", *settings, *stage.scenario.get("args", []), "-"]
    run = stage.run([program, *arguments], stage.scenario.get("prompt", PROMPT))
    items = script.requests[-1]["input"] if script.requests else []
    return report(stage, script, run, [item["output"] for item in items if item.get("type", "").endswith("_output")])


def responses_api(script: Script, path: str, request: Json) -> Answer:
    if path != "/v1/responses":
        return Answer({}, 404)
    turn = script.next_turn(request, request.get("input"), offers_tools=True)
    if isinstance(turn, int):
        return Answer({"error": {"message": f"mock error {turn}"}}, turn)
    response = {"id": f"resp_{uuid.uuid4().hex}"}
    usage = {"input_tokens": 10, "output_tokens": 10, "total_tokens": 20}
    return event_stream(
        [
            {"type": "response.created", "response": response},
            *({"type": "response.output_item.done", "item": output_item(block)} for block in turn),
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]
    )


def output_item(block: Json) -> Json:
    if "text" in block:
        return {"type": "message", "role": "assistant", "content": [{"type": "output_text", **block}]}
    call = {"call_id": block["id"], "name": block["tool"]}
    if isinstance(block["input"], str):
        return {"type": "custom_tool_call", **call, "input": block["input"]}
    return {"type": "function_call", **call, "arguments": json.dumps(block["input"])}
