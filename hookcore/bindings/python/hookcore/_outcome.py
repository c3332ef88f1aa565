from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple

Verdict = Literal["abstain", "allow", "ask", "deny"]


class Failure(NamedTuple):
    """Why a policy, or the host, gave no answer. It tells a broken policy from one that said no."""

    kind: str
    message: str
    policy: str | None = None


class Outcome(NamedTuple):
    """What the policies decided together."""

    verdict: Verdict
    """`abstain` is no objection. After a call, `deny` is feedback for the model."""
    rule: str | None = None
    reason: str | None = None
    context: str | None = None
    """Text for the model, whatever the verdict."""
    notice: str | None = None
    """Text for the user alone."""
    input: dict[str, Any] | None = None
    """What to run the tool with instead, if a policy has changed its input."""
    output: Any = None
    """What the model must get instead, if the output was masked, replaced or withheld."""
    failures: tuple[Failure, ...] = ()


_NO_OBJECTION = Outcome("abstain")


def outcome_of(answer: str) -> Outcome:
    if answer == '{"verdict":"abstain"}':
        return _NO_OBJECTION
    fields = json.loads(answer)
    return Outcome(failures=tuple(Failure(**failure) for failure in fields.pop("failures", ())), **fields)
