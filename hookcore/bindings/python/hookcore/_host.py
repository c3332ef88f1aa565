from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypedDict

from . import _native
from ._json import to_json
from ._outcome import Outcome, outcome_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

StrPath = str | os.PathLike[str]

if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_native.before_fork,
        after_in_parent=_native.after_fork_in_parent,
        after_in_child=_native.after_fork_in_child,
    )


class ToolFields(TypedDict, total=False):
    """Which fields of a tool's input hold what. A dot reaches into a nested object."""

    command: str | Sequence[str]
    sql: str | Sequence[str]
    read: str | Sequence[str]
    write: str | Sequence[str]
    delete: str | Sequence[str]
    cwd: str | Sequence[str]


class CallOptions(TypedDict, total=False):
    """What else is known of a call."""

    cwd: StrPath | None
    """The folder that the tool works in. Default: this process's."""
    call_id: str | None
    session_id: str | None
    """Names the conversation, by which policies keep state."""
    can_ask: bool
    """If false, what would be a question is a denial."""
    approved: bool
    """A person has approved this very call: what would be a question is `allow`. A denial stands."""
    usually: ToolFields | None
    """Describes the tool, unless the host has a description of it."""


_NATIVE_NAMES = {
    "cwd": "cwd",
    "call_id": "callId",
    "session_id": "sessionId",
    "can_ask": "canAsk",
    "approved": "approved",
    "usually": "usually",
}


class Host:
    """Runs policies on tool calls. Make one and share it: it is safe across threads and forks.

    Judging never raises over a call or a policy: whatever goes wrong is a denial, with `failures`.
    """

    def __init__(
        self,
        *,
        tools: Mapping[str, ToolFields] | None = None,
        policies: Iterable[StrPath] = (),
        config: StrPath | Mapping[str, Any] | None = None,
        default_policies: bool = True,
        project_config: bool = False,
        home_dir: StrPath | None = None,
        cache_dir: StrPath | None = None,
        data_dir: StrPath | None = None,
        audit: bool = False,
        snapshots: bool = False,
    ) -> None:
        """Loads every policy, and raises ValueError if one, or the config, can't be used.

        `policies` are component files. `config` is a config file, or its tables. Nothing is written but to `cache_dir`,
        which saves compiling the policies each time, and `data_dir`, which holds their state, the audit log and
        snapshots.
        """
        if isinstance(policies, str):
            raise TypeError("policies must be a list of files")
        options = {
            "tools": tools,
            "policies": list(policies),
            "config": config,
            "defaultPolicies": default_policies,
            "projectConfig": project_config,
            "homeDir": home_dir,
            "cacheDir": cache_dir,
            "dataDir": data_dir,
            "audit": audit,
            "snapshots": snapshots,
        }
        self._native = _native.Host(to_json(options))

    def before(self, tool: str, input: object, **options: Unpack[CallOptions]) -> Outcome:
        """Judges a call before it runs. If the outcome has an `input`, run that instead."""
        return self._judge({"tool": tool, "input": input}, options)

    def after(self, tool: str, input: object, output: object, **options: Unpack[CallOptions]) -> Outcome:
        """Masks and judges what a call gave. If the outcome has an `output`, the model must get that instead."""
        return self._judge({"tool": tool, "input": input, "output": output}, options)

    async def before_async(self, tool: str, input: object, **options: Unpack[CallOptions]) -> Outcome:
        """`before`, on another thread."""
        return await asyncio.to_thread(self.before, tool, input, **options)

    async def after_async(self, tool: str, input: object, output: object, **options: Unpack[CallOptions]) -> Outcome:
        """`after`, on another thread."""
        return await asyncio.to_thread(self.after, tool, input, output, **options)

    def _judge(self, call: dict[str, object], options: Mapping[str, object]) -> Outcome:
        for name, value in options.items():
            if name not in _NATIVE_NAMES:
                raise TypeError(f"there is no option `{name}`; the options are {', '.join(_NATIVE_NAMES)}")
            call[_NATIVE_NAMES[name]] = value
        after = "output" in call
        try:
            text = to_json(call)
        except Exception as error:
            return outcome_of(_native.refusal(type(error).__name__, after))
        return outcome_of(self._native.judge(text, after))
