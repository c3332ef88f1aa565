"""Claude Code, headless, against a scripted Messages API."""

from __future__ import annotations

import json
import platform
import subprocess
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path

from isolation import npm_install
from scripted import Answer, Mock, Script, event_stream
from stage import MOCK_URL, Json, Stage

VERSION = "2.1.358"
MANAGED_DIR = Path("/etc/claude-code")
RESULT_KEYS = ("subtype", "result", "stop_reason", "terminal_reason", "deferred_tool_use", "permission_denials")
HOOK_KEYS = ("hook_name", "outcome", "exit_code", "stdout", "stderr")


def install(version: str) -> Path:
    arch = {"x86_64": "x64", "aarch64": "arm64"}[platform.machine()]
    modules = npm_install("@anthropic-ai/claude-code", version)
    programs = sorted(modules.glob(f"@anthropic-ai/claude-code-linux-{arch}*/claude"))
    return programs[0] if programs else sys.exit(f"version {version} ships no native client for {arch}")


def play(program: Path, stage: Stage) -> Json:
    if MANAGED_DIR.exists():
        sys.exit(f"the settings in {MANAGED_DIR} would apply to the client; run this in a container")
    scenario = stage.scenario
    write_settings(stage)
    mock = Mock(scenario, messages_api)
    stage.env.update(
        ANTHROPIC_API_KEY="dummy-key", ANTHROPIC_BASE_URL=MOCK_URL, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1"
    )
    stage.env["PATH"] += f":{program.parent}"
    runs = [run_once(program, stage, {"prompt": "Run the scripted steps.", **scenario}, "--session-id")]
    for step in scenario.get("resumes", []):
        runs.append(run_once(program, stage, {"args": scenario.get("args", []), **step}, "--resume"))
    return {
        **what_the_model_heard(mock.script),
        "files_changed": stage.files_changed(),
        "model_requests": len(mock.script.requests),
        "hook_posts": mock.hook_posts,
        "runs": runs,
        **({"requests": mock.script.requests} if scenario.get("full") else {}),
    }


def write_settings(stage: Stage) -> None:
    places = {
        "settings": stage.project / ".claude/settings.json",
        "local_settings": stage.project / ".claude/settings.local.json",
        "user_settings": stage.home / ".claude/settings.json",
    }
    for key, path in places.items():
        if key in stage.scenario:
            stage.write(path, stage.scenario[key])
    if "managed_settings" in stage.scenario:
        # A read-only layer over /etc, seen in this run's mount namespace only.
        layer = stage.root / "etc"
        stage.write(layer / MANAGED_DIR.name / "managed-settings.json", stage.scenario["managed_settings"])
        mount = ["mount", "-t", "overlay", "overlay", "-o", f"ro,lowerdir={layer}:/etc", "/etc"]
        subprocess.run(mount, env=stage.env, check=True)


def run_once(program: Path, stage: Stage, step: Json, session_flag: str) -> Json:
    stage.prepare(step)
    output = ["--output-format", "stream-json", "--verbose", "--include-hook-events"]
    run = stage.run(
        [program, "-p", *output, session_flag, stage.session, *step.get("args", [])], step.get("prompt", "")
    )
    stream = [json.loads(line) for line in run.pop("stdout").split("\n") if line.startswith("{")]
    result: Json = next((message for message in reversed(stream) if message["type"] == "result"), {})
    responses = [message for message in stream if message.get("subtype") == "hook_response"]
    return {
        **run,
        "result": {key: result[key] for key in RESULT_KEYS if key in result},
        "hooks": [{key: response.get(key) for key in HOOK_KEYS} for response in responses],
        **({"stream": stream} if stage.scenario.get("full") else {}),
    }


def what_the_model_heard(script: Script) -> Json:
    """Each scripted call with its result, and every other text that the model was sent."""
    calls = {call["id"]: {**call, "is_error": None, "model_was_told": None} for call in script.calls}
    texts: list[str] = []
    for request in script.requests:
        for message in request["messages"]:
            for block in blocks_of(message["content"]) if message["role"] != "assistant" else []:
                if block["type"] == "text":
                    texts.append(block["text"])
                elif block["type"] == "tool_result" and block["tool_use_id"] in calls:
                    told = "\n".join(part.get("text", "") for part in blocks_of(block.get("content")))
                    calls[block["tool_use_id"]].update(is_error=bool(block.get("is_error")), model_was_told=told)
    return {"calls": list(calls.values()), "other_text": list(dict.fromkeys(texts))}


def blocks_of(content: str | list[Json] | None) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def messages_api(script: Script, path: str, request: Json) -> Answer:
    if path == "/v1/messages/count_tokens":
        return Answer({"input_tokens": 10})
    if path != "/v1/messages":
        return api_error(404)
    turn = script.next_turn(request, request.get("messages", [])[:1], bool(request.get("tools")))
    if isinstance(turn, int):
        return api_error(turn)
    message = {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": request.get("model"),
        "content": [content_block(block) for block in turn],
        "stop_reason": "tool_use" if any("tool" in block for block in turn) else "end_turn",
        "stop_sequence": None,
        "usage": {"input_tokens": 10, "output_tokens": 10},
    }
    return event_stream(streamed(message)) if request.get("stream") else Answer(message)


def api_error(status: int) -> Answer:
    return Answer(
        {"type": "error", "error": {"type": "invalid_request_error", "message": f"mock error {status}"}}, status
    )


def content_block(block: Json) -> Json:
    if "text" in block:
        return {"type": "text", **block}
    return {"type": "tool_use", "id": block["id"], "name": block["tool"], "input": block["input"]}


def streamed(message: Json) -> Iterator[Json]:
    yield {"type": "message_start", "message": message | {"content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        is_text = block["type"] == "text"
        opened = {**block, "text": ""} if is_text else {**block, "input": {}}
        yield {"type": "content_block_start", "index": index, "content_block": opened}
        if is_text:
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    stop = {key: message[key] for key in ("stop_reason", "stop_sequence")}
    yield {"type": "message_delta", "delta": stop, "usage": message["usage"]}
    yield {"type": "message_stop"}
