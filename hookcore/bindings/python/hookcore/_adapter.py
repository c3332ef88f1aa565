"""What the frameworks' adapters share."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ._host import CallOptions, Host, StrPath, ToolFields
from ._json import to_json
from ._outcome import Outcome


@dataclass(frozen=True)
class Call:
    """One call, with all that the host is told about it."""

    host: Host
    tool: str
    input: Any
    options: CallOptions

    def before(self, *, approved: bool = False) -> Outcome:
        return self.host.before(self.tool, self.input, **(self.options | CallOptions(approved=approved)))

    async def before_async(self, *, approved: bool = False) -> Outcome:
        return await self.host.before_async(self.tool, self.input, **(self.options | CallOptions(approved=approved)))

    def after(self, output: Any, before: Outcome) -> Any:
        """What the model gets for this output."""
        return _told(output, before, self.host.after(self.tool, self.input_to_run(before), output, **self.options))

    async def after_async(self, output: Any, before: Outcome) -> Any:
        after = await self.host.after_async(self.tool, self.input_to_run(before), output, **self.options)
        return _told(output, before, after)

    def input_to_run(self, before: Outcome) -> Any:
        return self.input if before.input is None else before.input


@dataclass(frozen=True)
class Adapter:
    """A host, the caller's choices, and the framework's own shell and file tools."""

    host: Host
    cwd: StrPath | None
    can_ask: bool
    own_tools: Mapping[str, ToolFields]

    def call(self, tool: str, input: Any, call_id: str | None, session_id: object = None) -> Call:
        options = CallOptions(
            cwd=self.cwd,
            can_ask=self.can_ask,
            call_id=call_id,
            session_id=None if session_id is None else str(session_id),
            usually=self._description(tool, input),
        )
        return Call(self.host, tool, input, options)

    def _description(self, tool: str, input: Any) -> ToolFields | None:
        """None if the call has none of its fields: the user may have a tool of the same name."""
        fields = self.own_tools.get(tool, {})
        names = (name for role, name in fields.items() if role != "cwd")
        return fields if isinstance(input, Mapping) and any(input.get(name) is not None for name in names) else None


def may_run(outcome: Outcome) -> bool:
    return outcome.verdict in ("abstain", "allow")


def refusal(outcome: Outcome) -> str:
    """What the model is told of a call that didn't run."""
    opening = "This call needs a person's approval, and did not get it." if outcome.verdict == "ask" else None
    return "\n".join(filter(None, [opening, outcome.reason, outcome.context]))


def _told(output: Any, before: Outcome, after: Outcome) -> Any:
    """Notes for the model go after a text. Any other output keeps its shape, unless there is feedback on it."""
    output = output if after.output is None else after.output
    feedback = after.reason if after.verdict == "deny" else None
    if not isinstance(output, str) and not feedback:
        return output
    notes = [note for note in (before.context, feedback, after.context) if note]
    return "\n\n".join([output if isinstance(output, str) else to_json(output), *notes])
