"""Sandboxed, fail-closed guards for an agent's tool calls.

    host = Host(tools={"shell": {"command": "command"}})
    host.before("shell", {"command": "sudo rm -rf ~"}).verdict  # "deny"

Each framework's adapter is a module: `hookcore.langchain`, `openai_agents`, `claude_agent_sdk`, `pydantic_ai` and
`google_adk`.
"""

from ._host import CallOptions, Host, ToolFields
from ._outcome import Failure, Outcome, Verdict

__all__ = ["CallOptions", "Failure", "Host", "Outcome", "ToolFields", "Verdict"]
