"""The Claude Agent SDK: `query(prompt=..., options=guard(ClaudeAgentOptions(...)))`."""

from __future__ import annotations

import dataclasses
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookMatcher

from ._host import CallOptions, Host


def guard(options: ClaudeAgentOptions, host: Host | None = None) -> ClaudeAgentOptions:
    """These options, with hooks that put every tool call to the host. A question goes to `can_use_tool`."""
    judge = host or Host()

    async def before(event: Any, _id: str | None, _context: object) -> Any:
        outcome = await judge.before_async(event["tool_name"], event["tool_input"], **_about(event))
        decided = outcome.verdict != "abstain"
        specific = _present(
            hookEventName="PreToolUse",
            permissionDecision=outcome.verdict if decided else None,
            permissionDecisionReason=outcome.reason if decided else None,
            updatedInput=outcome.input,
            additionalContext=outcome.context,
        )
        return _present(hookSpecificOutput=specific, systemMessage=outcome.notice)

    async def after(event: Any, _id: str | None, _context: object) -> Any:
        call = event["tool_name"], event["tool_input"], event["tool_response"]
        outcome = await judge.after_async(*call, **_about(event))
        specific = _present(
            hookEventName="PostToolUse", updatedToolOutput=outcome.output, additionalContext=outcome.context
        )
        feedback = {"decision": "block", "reason": outcome.reason} if outcome.verdict == "deny" else {}
        return _present(hookSpecificOutput=specific, systemMessage=outcome.notice, **feedback)

    hooks = dict(options.hooks or {})
    # Otherwise the tool runs when a hook raises or times out.
    hooks["PreToolUse"] = [*hooks.get("PreToolUse", []), HookMatcher(hooks=[before], timeout=600, on_failure="block")]
    hooks["PostToolUse"] = [*hooks.get("PostToolUse", []), HookMatcher(hooks=[after], timeout=1800)]
    return dataclasses.replace(options, hooks=hooks)


def _about(event: Any) -> CallOptions:
    return CallOptions(cwd=event.get("cwd"), session_id=event.get("session_id"), call_id=event.get("tool_use_id"))


def _present(**fields: object) -> dict[str, object]:
    return {name: value for name, value in fields.items() if value is not None}
