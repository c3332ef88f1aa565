"""Each kind of tool that runs in this process, wrapped.

The SDK asks whether a call needs approval before it runs any guardrail, and no guardrail can change a call. So a call
is judged when approval is considered, and that verdict is carried out as the tool is invoked.
"""

from __future__ import annotations

import copy
import dataclasses
import inspect
import json
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from agents import ApplyPatchTool, CustomTool, FunctionTool, LocalShellTool, ShellTool, Tool
from agents.editor import ApplyPatchOperation, ApplyPatchResult

from .._adapter import Adapter, Call, may_run, refusal
from .._json import to_json
from .._outcome import Outcome

_MOST_WAITING = 1000
_PATCH_HEADS = {"create_file": "Add File", "update_file": "Update File", "delete_file": "Delete File"}


class Guarded:
    def __init__(self, adapter: Adapter) -> None:
        self._adapter = adapter
        # So that a policy which counts calls sees each once.
        self._waiting: OrderedDict[str, Outcome] = OrderedDict()
        # The SDK resumes a shell or patch call only on the very tool that paused it.
        self._natives: dict[int, tuple[Tool, Tool]] = {}

    def tool(self, tool: Tool) -> Tool:
        """A guarded copy. Tools that run at OpenAI are left as they are."""
        if isinstance(tool, FunctionTool | CustomTool):
            return self._function(copy.copy(tool))
        if id(tool) not in self._natives:
            if isinstance(tool, ShellTool) and tool.executor:
                self._natives[id(tool)] = tool, self._shell(copy.copy(tool), tool.executor)
            elif isinstance(tool, ApplyPatchTool):
                self._natives[id(tool)] = tool, self._patch(copy.copy(tool))
        if id(tool) in self._natives:
            return self._natives[id(tool)][1]
        return self._local_shell(copy.copy(tool)) if isinstance(tool, LocalShellTool) else tool

    def _function(self, tool: FunctionTool | CustomTool) -> Tool:
        invoke, is_json = tool.on_invoke_tool, isinstance(tool, FunctionTool)

        def call_of(input: Any, call_id: str) -> Call:
            if tool.name == "apply_patch" and isinstance(input, str):
                return self._adapter.call("ApplyPatch", {"patch": input}, call_id)
            return self._adapter.call(tool.name, {"input": input} if isinstance(input, str) else input, call_id)

        async def guarded(context: Any, text: str) -> Any:
            call = call_of(_parsed(text) if is_json else text, context.tool_call_id)
            outcome = await self._verdict(call, context.is_tool_approved(context.tool_name, context.tool_call_id))
            if not may_run(outcome):
                return refusal(outcome)
            if outcome.input is not None:
                text = (
                    to_json(outcome.input) if is_json else str(outcome.input.get("patch", outcome.input.get("input")))
                )
            return await call.after_async(await _result(invoke(context, text)), outcome)

        tool.on_invoke_tool = guarded
        tool.needs_approval = self._asking(tool.needs_approval, lambda input, call_id: [call_of(input, call_id)])
        return tool

    def _shell(self, tool: ShellTool, execute: Callable[[Any], Any]) -> Tool:
        def calls_of(action: Any, call_id: str) -> list[Call]:
            return [self._adapter.call("Bash", {"command": line}, call_id) for line in action.commands]

        async def guarded(request: Any) -> Any:
            data = request.data
            calls, approved = calls_of(data.action, data.call_id), request.ctx_wrapper.is_tool_approved
            outcomes = [await self._verdict(call, approved(tool.name, data.call_id)) for call in calls]
            if refused := [outcome for outcome in outcomes if not may_run(outcome)]:
                return "\n".join(map(refusal, refused))
            lines = [call.input_to_run(outcome)["command"] for call, outcome in zip(calls, outcomes, strict=True)]
            data = dataclasses.replace(data, action=dataclasses.replace(data.action, commands=lines))
            result = await _result(execute(dataclasses.replace(request, data=data)))
            whole, notes = self._adapter.call("Bash", {"command": "\n".join(lines)}, data.call_id), Outcome("abstain")
            if isinstance(result, str):
                return await whole.after_async(result, notes)
            for part in result.output:
                part.stdout, part.stderr = [await whole.after_async(it, notes) for it in (part.stdout, part.stderr)]
            return result

        tool.executor, tool.needs_approval = guarded, self._asking(tool.needs_approval, calls_of)
        return tool

    def _patch(self, tool: ApplyPatchTool) -> Tool:
        editor = tool.editor

        def calls_of(operation: ApplyPatchOperation, call_id: str | None) -> list[Call]:
            move = f"*** Move to: {operation.move_to}\n" if operation.move_to else ""
            patch = f"*** {_PATCH_HEADS[operation.type]}: {operation.path}\n{move}{operation.diff or ''}"
            return [self._adapter.call("ApplyPatch", {"patch": f"*** Begin Patch\n{patch}\n*** End Patch"}, call_id)]

        async def guarded(_editor: object, operation: ApplyPatchOperation) -> Any:
            [call], context = calls_of(operation, operation.call_id), operation.ctx_wrapper
            outcome = await self._verdict(
                call, context and context.is_tool_approved(tool.name, operation.call_id or "")
            )
            if not may_run(outcome) or outcome.input is not None:
                return ApplyPatchResult(
                    "failed", refusal(outcome) or "A policy would change this patch, so it didn't run."
                )
            return await _result(getattr(editor, operation.type)(operation))

        tool.editor = type("GuardedEditor", (), dict.fromkeys(_PATCH_HEADS, guarded))()
        tool.needs_approval = self._asking(tool.needs_approval, calls_of)
        return tool

    def _local_shell(self, tool: LocalShellTool) -> Tool:
        """It can't pause, so a question is a denial."""
        execute = tool.executor

        async def guarded(request: Any) -> Any:
            action = request.data.action
            call = self._adapter.call(tool.name, action.model_dump(), request.data.call_id)
            outcome = await call.before_async()
            if not may_run(outcome):
                return refusal(outcome)
            data = request.data.model_copy(update={"action": action.model_validate(call.input_to_run(outcome))})
            return await call.after_async(await _result(execute(dataclasses.replace(request, data=data))), outcome)

        tool.executor = guarded
        return tool

    def _asking(self, own: Any, calls_of: Callable[[Any, str], Sequence[Call]]) -> Callable[..., Awaitable[bool]]:
        """A `needs_approval` that adds our questions to the tool's own."""

        async def needs_approval(context: object, input: object, call_id: str) -> bool:
            judged = [(call, await call.before_async()) for call in calls_of(input, call_id)]
            verdicts = {outcome.verdict for _, outcome in judged}
            if "deny" not in verdicts and (
                "ask" in verdicts or (await _result(own(context, input, call_id)) if callable(own) else own)
            ):
                return True
            self._waiting.update((_key(call), outcome) for call, outcome in judged)
            while len(self._waiting) > _MOST_WAITING:
                self._waiting.popitem(last=False)
            return False

        return needs_approval

    async def _verdict(self, call: Call, approved: object) -> Outcome:
        return self._waiting.pop(_key(call), None) or await call.before_async(approved=approved is True)


def _key(call: Call) -> str:
    return to_json([call.options.get("call_id"), call.tool, call.input])


def _parsed(text: str) -> Any:
    """The tool will refuse what isn't JSON, but it is judged all the same."""
    try:
        return json.loads(text or "{}")
    except ValueError:
        return text


async def _result(value: Any) -> Any:
    return await value if inspect.isawaitable(value) else value
