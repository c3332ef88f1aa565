"""The `@policy` decorator."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Generic, TypeVar

from ._decision import Decision
from ._event import Event
from ._manifest import Grants, Limits, Rule, Subscriptions
from ._settings import Shape, shape_of

SettingsT = TypeVar("SettingsT")
Judge = Callable[[Event], Decision | None] | Callable[[Event, SettingsT], Decision | None]


class Policy(Generic[SettingsT]):
    """What `@policy` makes of a function. Call it with an event from `hookpolicy.testing` to test it natively."""

    def __init__(
        self,
        judge: Callable[..., object],
        shape: Shape,
        takes_settings: bool,
        parts: dict[str, Any],
        include: list[str],
    ) -> None:
        self.include = include
        self._judge = judge
        self._shape = shape
        self._takes_settings = takes_settings
        self._parts = parts

    def __call__(self, event: Event, settings: Mapping[str, Any] | None = None) -> Decision:
        """Judges an event. `settings` are as in the config file."""
        parsed = self._shape.parse(settings or {}, "")
        answer = self._judge(event, parsed) if self._takes_settings else self._judge(event)
        if not isinstance(answer, Decision | None):
            raise TypeError(
                f"{self._judge.__name__} returned {type(answer).__name__}; return a decision such as deny(…), or None"
            )
        return answer or Decision()

    def manifest(self, settings: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Checks the settings and returns what the host is told about the policy."""
        parsed = self._shape.parse(settings or {}, "")
        parts = {key: part(parsed) if callable(part) else part for key, part in self._parts.items()}
        parts["on"] = _subscriptions(parts["on"], parts.pop("matcher"))
        parts["settings-schema"] = self._shape.schema
        return {key: part for key, part in parts.items() if part is not None}


def _subscriptions(on: Subscriptions, matcher: str | None) -> list[dict[str, str]]:
    matchers = on if isinstance(on, Mapping) else dict.fromkeys([on] if isinstance(on, str) else on, matcher)
    return [{"event": event} | ({"matcher": matcher} if matcher else {}) for event, matcher in matchers.items()]


def policy(
    *,
    on: Subscriptions | Callable[[SettingsT], Subscriptions],
    matcher: str | None = None,
    programs: Sequence[str] | Callable[[SettingsT], Sequence[str]] | None = None,
    paths: Sequence[str] | Callable[[SettingsT], Sequence[str]] | None = None,
    name: str | None = None,
    version: str | None = None,
    description: str | None = None,
    settings: type[SettingsT] | None = None,
    grants: Grants | Callable[[SettingsT], Grants] | None = None,
    limits: Limits | Callable[[SettingsT], Limits] | None = None,
    rules: Sequence[Rule] | None = None,
    include: Sequence[str] = (),
) -> Callable[[Judge[SettingsT]], Policy[SettingsT]]:
    """Makes a function of the event into a policy.

    `on` names the events and `matcher` the tools, such as `Bash|Monitor`. `name` and `description` default to the
    function's name and docstring. With `settings`, a dataclass, the function gets an instance as its second argument,
    and `on`, `programs`, `paths`, `grants` and `limits` may be functions of it.

    With `programs` or `paths`, it isn't run for a call that certainly involves none of them. `include` has globs of the
    project's files to ship besides what it imports: data, and modules that it loads by name.
    """

    def decorate(judge: Judge[SettingsT]) -> Policy[SettingsT]:
        wanted = ("event", "settings") if settings else ("event",)
        try:
            inspect.signature(judge).bind(*wanted)
        except TypeError:
            hint = "" if settings else "; for settings, pass @policy a dataclass as `settings=`"
            raise TypeError(f"{judge.__name__} must take ({', '.join(wanted)}){hint}") from None
        if inspect.iscoroutinefunction(judge):
            raise TypeError(f"{judge.__name__} can't be async: a policy has no event loop, and needs none")
        parts = {
            "name": name or judge.__name__.strip("_").replace("_", "-").lower(),
            "version": version,
            "description": description or " ".join((inspect.getdoc(judge) or "").split("\n\n")[0].split()) or None,
            "on": on,
            "matcher": matcher,
            "programs": programs,
            "paths": paths,
            "grants": grants,
            "limits": limits,
            "rules": rules,
        }
        return Policy(
            judge,
            shape_of(settings),
            settings is not None,
            parts,
            [include] if isinstance(include, str) else [*include],
        )

    return decorate
