"""The scripted model behind OpenAI's Chat Completions API, which most agents accept from a custom provider."""

from __future__ import annotations

import json

from scripted import Answer, Script
from stage import Json


def chat_api(script: Script, path: str, request: Json) -> Answer:
    if not path.endswith("/chat/completions"):
        return Answer({}, 404)
    turn = script.next_turn(request, request["messages"][:2], bool(request.get("tools")))
    if isinstance(turn, int):
        return Answer({"error": {"message": f"mock error {turn}"}}, turn)
    calls = [tool_call(index, block) for index, block in enumerate(block for block in turn if "tool" in block)]
    message = {
        "role": "assistant",
        "content": "".join(block.get("text", "") for block in turn),
        **({"tool_calls": calls} if calls else {}),
    }
    end = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {"prompt_tokens": 10, "completion_tokens": 10, "total_tokens": 20}
    head = {"id": "chatcmpl-mock", "created": 0, "model": request.get("model"), "usage": usage}
    if not request.get("stream"):
        return Answer({**head, "object": "chat.completion", "choices": [{**end, "message": message}]})
    choices = [{"index": 0, "delta": message}, {**end, "delta": {}}]
    chunks = (json.dumps({**head, "object": "chat.completion.chunk", "choices": [choice]}) for choice in choices)
    return Answer("".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"]), content_type="text/event-stream")


def tool_call(index: int, block: Json) -> Json:
    function = {"name": block["tool"], "arguments": json.dumps(block["input"])}
    return {"index": index, "id": block["id"], "type": "function", "function": function}


def tool_results(script: Script) -> list[object]:
    """What the model was sent for each call, in order."""
    messages = (message for request in script.requests for message in request["messages"])
    return list(
        {message["tool_call_id"]: message["content"] for message in messages if message["role"] == "tool"}.values()
    )
