"""The component's exports. An exception that escaped would be a bare trap, so each becomes the call's error."""

import json
from collections.abc import Callable
from typing import Any, TypeVar

import wit_world
from componentize_py_types import Err
from wit_world.imports import input as wit_input

from hookpolicy import Event, Policy, SettingsError, _host

from . import archive, bundle, errors, shipped, surroundings
from .sandbox import Sandbox

_T = TypeVar("_T")


def _guarded(call: Callable[[], _T]) -> _T:
    archive.forget_files()
    shipped.serve()
    _host.installed.append(Sandbox())
    try:
        return call()
    except SettingsError as error:
        message = str(error)
    except BaseException as error:
        message = errors.describe(error)
    raise Err(message)


def _well_formed(text: str | None) -> str | None:
    return None if text is None else text.encode(errors="replace").decode()


def world_for(built: Policy[Any]) -> type[wit_world.WitWorld]:
    def in_force(text: str, *, thorough: bool) -> tuple[Policy[Any], Any]:
        """A config's settings are a table. A list is a draft from `hookcli policy test`."""
        match json.loads(text):
            case [{"entry": entry, "sources": sources}, settings]:
                return bundle.draft(entry, sources, thorough=thorough), settings
            case settings:
                return built, settings

    def manifest(text: str) -> str:
        policy, settings = in_force(text, thorough=True)
        return json.dumps(policy.manifest(settings) | ({} if policy is built else {"version": "draft"}))

    def judge(raw: wit_input.Event, text: str) -> wit_world.Decision:
        policy, settings = in_force(text, thorough=False)
        event = Event(raw)
        surroundings.enter(event)
        decision = policy(event, settings)
        return wit_world.Decision(
            wit_world.Verdict[decision.verdict.upper()],
            _well_formed(decision.rule),
            _well_formed(decision.reason),
            _well_formed(decision.context),
            json.dumps(decision.extra, allow_nan=False) if decision.extra else None,
        )

    class World(wit_world.WitWorld):
        def describe(self, settings: str) -> str:
            return _guarded(lambda: manifest(settings))

        def evaluate(self, event: wit_input.Event, settings: str) -> wit_world.Decision:
            return _guarded(lambda: judge(event, settings))

    return World
