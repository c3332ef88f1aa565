"""Made-up events and capabilities, to test a policy natively.

    event = fake_event(commands=[fake_command("kubectl", "-n", "prod", "apply")])
    assert no_prod(event).verdict == "deny"

The host parses the shell, so here a test states the commands. `hookcli policy test` covers the real thing.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any, Self, TypeVar

from . import _host
from ._event import Access, Command, Event, File, FileStatus, Statement
from ._host import CapabilityError, Entry, Job, Output, Prompt, Request, Response, Scope
from ._parsed import CommandOption, Loss, Operand, Parsed
from ._word import Word

__all__ = ["PROJECT", "FakeHost", "fake_command", "fake_event", "fake_file", "fake_statement", "pattern", "unknown"]

HOME = "/home/dev"
PROJECT = f"{HOME}/project"
_T = TypeVar("_T")


def unknown(text: str) -> Word:
    """A word only known at run time, such as `$NS`."""
    return Word(text, "unknown")


def pattern(text: str) -> Word:
    """A glob, such as `*.log`."""
    return Word(text, "pattern")


def _resource(**values: object) -> SimpleNamespace:
    return SimpleNamespace(**{name: lambda value=value: value for name, value in values.items()})


def _raw_word(text: str) -> SimpleNamespace:
    return SimpleNamespace(text=str(text), certainty=SimpleNamespace(name=getattr(text, "certainty", "literal")))


def _sorted(args: Sequence[str]) -> Parsed:
    words = [Word(arg, getattr(arg, "certainty", "literal")) for arg in args]
    pairs = [(str(word).partition("="), word.certainty) for word in words if word.startswith("-")]
    options = [CommandOption(name, Word(value, sure) if equals else None) for (name, equals, value), sure in pairs]
    return Parsed(options=options, operands=[Operand(word) for word in words if not word.startswith("-")])


def _raw_part(part: CommandOption | Operand) -> SimpleNamespace:
    return SimpleNamespace(**{key: _raw_word(it) if isinstance(it, Word) else it for key, it in vars(part).items()})


def fake_statement(text: str, effect: str, *, target: str | None = None, reached_by: Sequence[str] = ()) -> Statement:
    """Its verb is its first word."""
    verb = text.partition(" ")[0].upper()
    return Statement(_resource(text=text, verb=verb, effect=effect, target=target, reached_by=reached_by, command=None))


def fake_command(
    program: str,
    *args: str,
    cwd: str = PROJECT,
    env: Mapping[str, str] | None = None,
    via: Sequence[str] = (),
    remote: str | None = None,
    stdin: str | None = None,
    fed_by: Sequence[Command] = (),
    code_from: Sequence[Command] = (),
    usual_name: str | None = None,
    parsed: Parsed | None = None,
    sql: Sequence[Statement] = (),
    presumed: bool = False,
    reached_by: Sequence[str] = (),
    caller: Command | None = None,
    discards: Loss | None = None,
) -> Command:
    """Without `parsed`, each argument that starts with a dash is an option, and the others are operands."""
    parsed = parsed or _sorted(args)
    raw = _resource(
        program=_raw_word(program),
        args=[_raw_word(arg) for arg in args],
        cwd=_raw_word(cwd),
        env=[(name, _raw_word(value)) for name, value in (env or {}).items()],
        via=via,
        remote=None if remote is None else _raw_word(remote),
        stdin=stdin,
        fed_by=[command._raw for command in fed_by],
        code_from=[command._raw for command in code_from],
        usual_name=usual_name or str(program),
        subcommand=parsed.subcommand,
        options=[_raw_part(option) for option in parsed.options],
        operands=[_raw_part(operand) for operand in parsed.operands],
        takes_targets=parsed.takes_targets,
        presumed=presumed,
        reached_by=reached_by,
        caller=caller and caller._raw,
        discards=discards,
    )
    raw.sql = lambda: [SimpleNamespace(**vars(statement._raw) | {"command": lambda: raw}) for statement in sql]
    return Command(raw)


def fake_file(
    path: str,
    access: Access,
    *,
    recursive: bool = False,
    exists: bool = True,
    quiet: bool = False,
    new_text: str | None = None,
    link: str | None = None,
    copy_of: str | None = None,
    command: Command | None = None,
    status: FileStatus = "unknown",
    saved: bool = False,
    reached_by: Sequence[str] = (),
) -> File:
    """A relative path starts at `PROJECT`."""
    raw = _resource(
        path=_raw_word(Word(str(PurePosixPath(PROJECT, path)), getattr(path, "certainty", "literal"))),
        access=SimpleNamespace(name=access),
        recursive=recursive,
        exists=exists,
        quiet=quiet,
        new_text=new_text,
        link=link,
        copy_of=copy_of,
        command=command and command._raw,
        status=SimpleNamespace(name=status),
        saved=saved,
        reached_by=reached_by,
    )
    return File(raw)


def fake_event(
    name: str = "PreToolUse",
    *,
    tool: str | None = None,
    commands: Sequence[Command] = (),
    files: Sequence[File] = (),
    sql: Sequence[Statement] = (),
    incomplete: str | None = None,
    agent: str = "claude",
    branch: str | None = "feature/x",
    default_branch: str | None = "main",
    facts: Mapping[str, Any] | None = None,
    **fields: Any,
) -> Event:
    """Other keywords are fields of the payload, such as `tool_input` or `prompt`. With commands, the tool is Bash."""
    tool = tool or ("Bash" if commands else None)
    payload = {"hook_event_name": name, "session_id": "test", "cwd": PROJECT, "tool_name": tool} | fields
    raw = _resource(
        name=name,
        agent=agent,
        session_id=payload["session_id"],
        tool=tool,
        cwd=payload["cwd"],
        project_dir=PROJECT,
        home_dir=HOME,
        branch=branch,
        default_branch=default_branch,
        commands=[command._raw for command in commands],
        files=[file._raw for file in files],
        sql=[statement._raw for statement in sql] + [sent for command in commands for sent in command._raw.sql()],
        incomplete=incomplete,
    )
    raw.field = raw.raw_field = lambda pointer: json.dumps(_at(payload, pointer))
    raw.text = lambda pointer: text if isinstance(text := _at(payload, pointer), str) else None
    raw.fact = lambda fact: json.dumps((facts or {}).get(fact))
    return Event(raw)


def _at(value: Any, pointer: str) -> Any:
    if pointer and not pointer.startswith("/"):
        return None
    for token in pointer.split("/")[1:]:
        if isinstance(value, list):
            value = {str(index): item for index, item in enumerate(value)}
        value = value.get(token.replace("~1", "/").replace("~0", "~")) if isinstance(value, dict) else None
    return value


class FakeHost:
    """Stands in for the capabilities inside a `with` block. Nothing real is touched, and grants aren't checked."""

    def __init__(
        self,
        *,
        process: Callable[[Job], Output] | None = None,
        http: Callable[[Request], Response] | None = None,
        model: Callable[[Prompt], str] | None = None,
        files: Mapping[str, str] | None = None,
    ) -> None:
        self._process, self._http, self._model = process, http, model
        #: Contents by absolute path.
        self.files = {_absolute(path): text.encode() for path, text in (files or {}).items()}
        self.state: dict[Scope, dict[str, str]] = {"session": {}, "lasting": {}}
        #: Every job, request and prompt, in order.
        self.calls: list[Job | Request | Prompt] = []

    def __enter__(self) -> Self:
        _host.installed.append(self)
        return self

    def __exit__(self, *_: object) -> None:
        _host.installed.remove(self)

    def _answer(self, name: str, stand_in: Callable[[Any], _T] | None, call: Job | Request | Prompt) -> _T:
        self.calls.append(call)
        if stand_in is None:
            raise CapabilityError("not-granted", f"no stand-in for {call}; pass FakeHost a function as `{name}=`")
        return stand_in(call)

    def remaining_ms(self) -> int:
        return 2000

    def run(self, job: Job) -> Output:
        return self._answer("process", self._process, job)

    def start(self, request: Request) -> Callable[[], Response]:
        return lambda: self._answer("http", self._http, request)

    def ask(self, prompt: Prompt) -> str:
        return self._answer("model", self._model, prompt)

    def read(self, path: str, part: tuple[int, int] | None) -> bytes:
        if (content := self.files.get(_absolute(path))) is None:
            raise CapabilityError("not-found", f"there is no file {path}")
        return content if part is None else content[part[0] :][: part[1]]

    def write(self, path: str, content: bytes) -> None:
        self.files[_absolute(path)] = content

    def remove(self, path: str) -> None:
        self.read(path, None)
        del self.files[_absolute(path)]

    def stat(self, path: str) -> Entry | None:
        name, content = PurePosixPath(path).name, self.files.get(_absolute(path))
        if content is not None:
            return Entry(name, False, len(content), 0)
        return Entry(name, True, 0, 0) if self._names_in(path) else None

    def list_dir(self, path: str) -> list[Entry]:
        if not (names := self._names_in(path)):
            raise CapabilityError("not-found", f"there is no folder {path}")
        return [entry for name in names if (entry := self.stat(f"{path}/{name}"))]

    def _names_in(self, folder: str) -> list[str]:
        prefix = f"{_absolute(folder)}/"
        return sorted({path.removeprefix(prefix).split("/")[0] for path in self.files if path.startswith(prefix)})

    def get(self, scope: Scope, key: str) -> str | None:
        return self.state[scope].get(key)

    def set(self, scope: Scope, key: str, value: str | None) -> None:
        if value is None:
            self.state[scope].pop(key, None)
        else:
            self.state[scope][key] = value

    def swap(self, scope: Scope, key: str, expected: str | None, value: str | None) -> bool:
        unchanged = self.get(scope, key) == expected
        if unchanged:
            self.set(scope, key, value)
        return unchanged


def _absolute(path: str) -> str:
    return str(PurePosixPath(PROJECT, path))
