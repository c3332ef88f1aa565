"""Google's Agent Development Kit: `App(name=..., root_agent=agent, plugins=[Guard()])`."""

from __future__ import annotations

from typing import Any
from weakref import WeakKeyDictionary

from google.adk.plugins.base_plugin import BasePlugin
from google.adk.tools.base_tool import BaseTool
from google.adk.tools.tool_context import ToolContext

from ._adapter import Adapter, Call, may_run, refusal
from ._host import Host, StrPath, ToolFields
from ._outcome import Outcome

_OWN_TOOLS: dict[str, ToolFields] = {
    "execute_bash": {"command": "command"},
    "Execute": {"command": "command"},
    "ReadFile": {"read": "path"},
    "WriteFile": {"write": "path"},
    "EditFile": {"write": "path"},
}


class Guard(BasePlugin):
    """Puts every tool call to the host. A question is a request for confirmation, with the reason as its hint."""

    def __init__(self, host: Host | None = None, *, cwd: StrPath | None = None, can_ask: bool = True) -> None:
        super().__init__(name="hookcore")
        self._adapter = Adapter(host or Host(), cwd, can_ask, _OWN_TOOLS)
        self._judged: WeakKeyDictionary[ToolContext, Outcome] = WeakKeyDictionary()

    async def before_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext
    ) -> dict[str, Any] | None:
        answer = tool_context.tool_confirmation
        outcome = await self._call(tool, tool_args, tool_context).before_async(
            approved=bool(answer and answer.confirmed)
        )
        self._judged[tool_context] = outcome
        if outcome.verdict == "ask" and answer is None:
            tool_context.request_confirmation(hint=outcome.reason)
            tool_context.actions.skip_summarization = True
        if not may_run(outcome):
            return {"error": refusal(outcome)}
        if outcome.input is not None:
            tool_args.clear()
            tool_args.update(outcome.input)
        return None

    async def after_tool_callback(
        self, *, tool: BaseTool, tool_args: dict[str, Any], tool_context: ToolContext, result: dict[str, Any]
    ) -> dict[str, Any] | None:
        before = self._judged.pop(tool_context, Outcome("abstain"))
        # This is also called for our own refusals.
        if not may_run(before):
            return None
        told = await self._call(tool, tool_args, tool_context).after_async(result, before)
        if told is result or (isinstance(result, str) and told == result):
            return None
        return told if isinstance(told, dict) else {"result": told}

    def _call(self, tool: BaseTool, args: dict[str, Any], context: ToolContext) -> Call:
        return self._adapter.call(tool.name, args, context.function_call_id, context.session.id)
