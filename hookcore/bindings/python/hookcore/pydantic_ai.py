"""Pydantic AI: `Agent(model, capabilities=[Guard()])`."""

from __future__ import annotations

import dataclasses
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic_ai import ApprovalRequired, ModelRetry, RunContext, ToolReturn
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.exceptions import ToolFailed
from pydantic_ai.messages import ToolCallPart
from pydantic_ai.tools import ToolDefinition

from ._adapter import Adapter, may_run, refusal
from ._host import Host, StrPath, ToolFields

_OWN_TOOLS: dict[str, ToolFields] = {
    "run_command": {"command": "command"},
    "start_command": {"command": "command"},
    "read_file": {"read": "path"},
    "write_file": {"write": "path"},
    "edit_file": {"write": "path"},
}


class Guard(AbstractCapability[Any]):
    """Puts every tool call to the host.

    A question defers the call, with `rule` and `reason` as its metadata, so the agent needs `DeferredToolRequests`
    among its output types. If it has none, pass `can_ask=False`.
    """

    def __init__(self, host: Host | None = None, *, cwd: StrPath | None = None, can_ask: bool = True) -> None:
        self._adapter = Adapter(host or Host(), cwd, can_ask, _OWN_TOOLS)

    async def wrap_tool_execute(
        self,
        ctx: RunContext[Any],
        *,
        call: ToolCallPart,
        tool_def: ToolDefinition,
        args: dict[str, Any],
        handler: Callable[[dict[str, Any]], Awaitable[Any]],
    ) -> Any:
        judged = self._adapter.call(call.tool_name, args, call.tool_call_id, ctx.conversation_id)
        outcome = await judged.before_async(approved=ctx.tool_call_approved)
        if outcome.verdict == "ask":
            raise ApprovalRequired({"rule": outcome.rule, "reason": outcome.reason})
        if not may_run(outcome):
            raise ToolFailed(refusal(outcome))
        try:
            result = await handler(args if outcome.input is None else _validated(ctx, call.tool_name, outcome.input))
        except (ModelRetry, ToolFailed) as error:
            raise type(error)(await judged.after_async(error.message, outcome)) from None
        if not isinstance(result, ToolReturn):
            return await judged.after_async(result, outcome)
        content = result.content and await judged.after_async(result.content, outcome)
        value = await judged.after_async(result.return_value, outcome)
        return dataclasses.replace(result, return_value=value, content=content)


def _validated(ctx: RunContext[Any], tool: str, input: dict[str, Any]) -> dict[str, Any]:
    """A policy gives JSON, and the tool expects its own types."""
    known = (ctx.tool_manager.tools or {}).get(tool) if ctx.tool_manager else None
    return dict(known.args_validator.validate_python(input)) if known else input
