"""LangChain and LangGraph: `create_agent(model, tools, middleware=[Guard()])`."""

from __future__ import annotations

import dataclasses
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain_core.messages import ToolMessage
from langgraph.types import Command, interrupt

from ._adapter import Adapter, Call, may_run, refusal
from ._host import Host, StrPath, ToolFields
from ._outcome import Outcome

Result = ToolMessage | Command[Any]

_OWN_TOOLS: dict[str, ToolFields] = {
    "shell": {"command": "command"},
    "bash": {"command": "command"},
    "terminal": {"command": "commands"},
    "execute": {"command": "command"},
    "read_file": {"read": "file_path"},
    "write_file": {"write": "file_path"},
    "edit_file": {"write": "file_path"},
    "file_delete": {"delete": "file_path"},
    "copy_file": {"read": "source_path", "write": "destination_path"},
    "move_file": {"read": "source_path", "delete": "source_path", "write": "destination_path"},
}


class Guard(AgentMiddleware):
    """Puts every tool call to the host. List it last, so that no other middleware changes a call after it.

    A question is an `interrupt` that holds `tool`, `args`, `rule` and `reason`. `Command(resume=True)` approves, and
    any other answer declines. Without a checkpointer nothing could be resumed, so a question is a denial.
    In a graph of your own:
    `ToolNode(tools, wrap_tool_call=guard.wrap_tool_call, awrap_tool_call=guard.awrap_tool_call)`.
    """

    def __init__(self, host: Host | None = None, *, cwd: StrPath | None = None, can_ask: bool = True) -> None:
        super().__init__()
        self._adapter = Adapter(host or Host(), cwd, can_ask, _OWN_TOOLS)

    def wrap_tool_call(self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Result]) -> Result:
        call = self._call(request)
        outcome = call.before()
        if not _is_cleared(call, outcome):
            return _refused(request, outcome)
        result = handler(_rewritten(request, call, outcome))
        for message in _messages(result):
            message.content = call.after(message.content, outcome)
        return result

    async def awrap_tool_call(
        self, request: ToolCallRequest, handler: Callable[[ToolCallRequest], Awaitable[Result]]
    ) -> Result:
        call = self._call(request)
        outcome = await call.before_async()
        if not _is_cleared(call, outcome):
            return _refused(request, outcome)
        result = await handler(_rewritten(request, call, outcome))
        for message in _messages(result):
            message.content = await call.after_async(message.content, outcome)
        return result

    def _call(self, request: ToolCallRequest) -> Call:
        configurable = request.runtime.config.get("configurable", {})
        can_resume = configurable.get("__pregel_checkpointer") is not None
        adapter = self._adapter if can_resume else dataclasses.replace(self._adapter, can_ask=False)
        sent = request.tool_call
        return adapter.call(sent["name"], sent["args"], sent["id"], configurable.get("thread_id"))


def _is_cleared(call: Call, outcome: Outcome) -> bool:
    """On resuming, the call has been judged afresh, and `interrupt` gives the person's answer."""
    if outcome.verdict != "ask":
        return may_run(outcome)
    question = {"tool": call.tool, "args": call.input_to_run(outcome), "rule": outcome.rule, "reason": outcome.reason}
    return interrupt(question) is True


def _refused(request: ToolCallRequest, outcome: Outcome) -> ToolMessage:
    sent = request.tool_call
    return ToolMessage(refusal(outcome), tool_call_id=sent["id"], name=sent["name"], status="error")


def _rewritten(request: ToolCallRequest, call: Call, outcome: Outcome) -> ToolCallRequest:
    return request.override(tool_call={**request.tool_call, "args": call.input_to_run(outcome)})


def _messages(result: object) -> Iterator[ToolMessage]:
    """A tool may answer with a command that updates the state, or with several."""
    if isinstance(result, ToolMessage):
        yield result
    elif isinstance(result, Command):
        yield from _messages(result.update)
    elif isinstance(result, dict | list | tuple):
        for item in result.values() if isinstance(result, dict) else result:
            yield from _messages(item)
