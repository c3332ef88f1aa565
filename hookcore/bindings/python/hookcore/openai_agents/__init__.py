"""The OpenAI Agents SDK: `Runner.run(guard(agent), ...)`."""

from __future__ import annotations

from typing import Any, TypeVar

from agents import Agent, RunContextWrapper, Tool

from .._adapter import Adapter
from .._host import Host, StrPath, ToolFields
from ._tools import Guarded

AnyAgent = TypeVar("AnyAgent", bound=Agent[Any])

_OWN_TOOLS: dict[str, ToolFields] = {
    "exec_command": {"command": "cmd", "cwd": "workdir"},
    "write_stdin": {"command": "chars"},
    "view_image": {"read": "path"},
    "local_shell": {"command": "command", "cwd": "working_directory"},
}


def guard(agent: AnyAgent, host: Host | None = None, *, cwd: StrPath | None = None, can_ask: bool = True) -> AnyAgent:
    """Puts the agent's tool calls to the host, MCP's too, and returns it. A question is an interruption of the run.

    Its clones and the agents in its `handoffs` are guarded too. Guard one yourself that is wrapped in `handoff()` or
    used `as_tool`.
    """
    _guard(agent, Guarded(Adapter(host or Host(), cwd, can_ask, _OWN_TOOLS)), set())
    return agent


def _guard(agent: Agent[Any], guarded: Guarded, seen: set[int]) -> None:
    seen.add(id(agent))
    kind = type(agent)

    async def get_all_tools(self: Agent[Any], run_context: RunContextWrapper[Any]) -> list[Tool]:
        return [guarded.tool(tool) for tool in await kind.get_all_tools(self, run_context)]

    # MCP's tools and a sandbox's appear only as it runs, and a clone keeps nothing but its class and fields.
    agent.__class__ = type(kind.__name__, (kind,), {"get_all_tools": get_all_tools})
    for other in agent.handoffs:
        if isinstance(other, Agent) and id(other) not in seen:
            _guard(other, guarded, seen)
