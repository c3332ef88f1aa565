"""The event, and what its tool call would do. Each part is fetched from the host when it is first read."""

import json
from functools import cached_property
from typing import Any, Literal

from . import _options
from ._parsed import CommandOption, Loss, Operand, Parsed
from ._word import Word

Access = Literal["read", "write", "delete"]
FileStatus = Literal["missing", "clean", "changed", "untracked", "ignored", "unknown"]


def _word(raw: Any) -> Word:
    return Word(raw.text, raw.certainty.name.lower())


def _parsed(text: str | None) -> Any:
    return None if text is None else json.loads(text)


class Command:
    """One program that would run, with wrappers and nested shells peeled off."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw

    def __repr__(self) -> str:
        return f"Command({[self.program, *self.args]})"

    @cached_property
    def program(self) -> Word:
        """The program's name without its folder: `rm` for `/bin/rm`."""
        return _word(self._raw.program())

    @cached_property
    def args(self) -> list[Word]:
        return [_word(arg) for arg in self._raw.args()]

    @cached_property
    def cwd(self) -> Word:
        return _word(self._raw.cwd())

    @cached_property
    def env(self) -> dict[str, Word]:
        """Variables set for it on the command line."""
        return {name: _word(value) for name, value in self._raw.env()}

    @cached_property
    def via(self) -> list[str]:
        """The wrappers it runs under, outermost first: `sudo`, `xargs`."""
        return list(self._raw.via())

    @cached_property
    def remote(self) -> Word | None:
        """The host or container, when it doesn't run here."""
        remote = self._raw.remote()
        return None if remote is None else _word(remote)

    @cached_property
    def stdin(self) -> str | None:
        """Literal standard input: a heredoc, a here-string, a piped `echo`."""
        text: str | None = self._raw.stdin()
        return text

    @cached_property
    def fed_by(self) -> "list[Command]":
        """The commands whose output it consumes, by pipe or substitution."""
        return [Command(raw) for raw in self._raw.fed_by()]

    @cached_property
    def code_from(self) -> "list[Command]":
        """The commands whose output it runs as a program: `curl` for the `sh` of `curl … | sh`."""
        return [Command(raw) for raw in self._raw.code_from()]

    @cached_property
    def usual_name(self) -> str:
        """The program's usual name: `pip` for `pip3.12`, `make` for `gmake`."""
        return str(self._raw.usual_name())

    @cached_property
    def parsed(self) -> Parsed:
        """Its subcommand, options and operands, by the program's own grammar."""
        return Parsed(
            list(self._raw.subcommand()),
            [CommandOption(raw.name, raw.value and _word(raw.value), raw.depth) for raw in self._raw.options()],
            [Operand(_word(raw.word), raw.maybe_value_of, raw.after_dashes) for raw in self._raw.operands()],
            self._raw.takes_targets(),
        )

    @cached_property
    def sql(self) -> "list[Statement]":
        """What it would send to a database."""
        return [Statement(raw) for raw in self._raw.sql()]

    @cached_property
    def presumed(self) -> bool:
        """It is the tail of an unknown program's arguments, and runs only if that program is a wrapper."""
        return bool(self._raw.presumed())

    @cached_property
    def reached_by(self) -> list[str]:
        """The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed."""
        return list(self._raw.reached_by())

    @cached_property
    def caller(self) -> "Command | None":
        """The typed command that leads to it."""
        caller = self._raw.caller()
        return None if caller is None else Command(caller)

    @cached_property
    def discards(self) -> Loss | None:
        """What it would discard, if it is a git command of a kind that does, such as `reset --hard`."""
        loss = self._raw.discards()
        return None if loss is None else Loss(list(loss.files), list(loss.commits), loss.unknown)

    def option(self, *names: str) -> Word | None:
        """The last value of an option: `-n prod`, `-nprod`, `--namespace prod` or `--namespace=prod`.

        The word `is_unknown` for `-n $NS`, and also when the option isn't seen but `$FLAGS` could hold it.
        """
        return _options.option(self.args, names)

    def has_flag(self, *names: str) -> bool:
        """Whether a flag is given, alone or in a group such as `-rf`."""
        return _options.has_flag(self.args, names)

    def operands(self, *valued: str) -> list[Word]:
        """The arguments that are neither options nor values of the options in `valued`."""
        return _options.operands(self.args, valued)


class Statement:
    """One statement that would be sent to a database. Redis commands and MongoDB scripts are among them."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw

    def __repr__(self) -> str:
        return f"Statement({self.text!r}, {self.effect!r})"

    @cached_property
    def text(self) -> str:
        return str(self._raw.text())

    @cached_property
    def verb(self) -> str:
        """Its main keyword in capitals."""
        return str(self._raw.verb())

    @cached_property
    def effect(self) -> str:
        """`read`, `write`, `update-all`, `delete-all`, `drop`, `unknown` or `unreadable`."""
        return str(self._raw.effect())

    @cached_property
    def target(self) -> str | None:
        """The table or other object that it changes, where it names one."""
        target: str | None = self._raw.target()
        return target

    @cached_property
    def reached_by(self) -> list[str]:
        """The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed."""
        return list(self._raw.reached_by())

    @cached_property
    def command(self) -> Command | None:
        """The command that sends it; None for a tool."""
        command = self._raw.command()
        return None if command is None else Command(command)


class File:
    """One path that would be touched, by any tool or command of any agent."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw

    def __repr__(self) -> str:
        return f"File({self.path!r}, {self.access!r})"

    @cached_property
    def path(self) -> Word:
        """Absolute, with `..` and symlinks resolved as far as they can be known."""
        return _word(self._raw.path())

    @cached_property
    def access(self) -> Access:
        access: Access = self._raw.access().name.lower()
        return access

    @cached_property
    def recursive(self) -> bool:
        return bool(self._raw.recursive())

    @cached_property
    def exists(self) -> bool:
        return bool(self._raw.exists())

    @cached_property
    def quiet(self) -> bool:
        """The content stays out of it: `source .env`, a `chmod`, the delete that is half of a move."""
        return bool(self._raw.quiet())

    @cached_property
    def new_text(self) -> str | None:
        """The text that would be written, where it is known."""
        text: str | None = self._raw.new_text()
        return text

    @cached_property
    def link(self) -> str | None:
        """The path before symlinks were followed, where that differs from `path`."""
        link: str | None = self._raw.link()
        return link

    @cached_property
    def copy_of(self) -> str | None:
        """For a write, the file that it would be a copy of."""
        original: str | None = self._raw.copy_of()
        return original

    @cached_property
    def status(self) -> FileStatus:
        """Its standing in git now. `clean` and `changed` are tracked; outside git, all is `untracked`."""
        status: FileStatus = self._raw.status().name.lower()
        return status

    @cached_property
    def saved(self) -> bool:
        """Whether `hookcli undo` could bring back what this write or delete destroys."""
        return bool(self._raw.saved())

    @cached_property
    def reached_by(self) -> list[str]:
        """The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed."""
        return list(self._raw.reached_by())

    @cached_property
    def command(self) -> Command | None:
        """The command that touches it; None for a file tool."""
        command = self._raw.command()
        return None if command is None else Command(command)


class Event:
    """What the agent is about to do, or has done, in Claude Code's shape whoever called."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw

    @cached_property
    def name(self) -> str:
        """Such as `PreToolUse`."""
        return str(self._raw.name())

    @cached_property
    def agent(self) -> str:
        return str(self._raw.agent())

    @cached_property
    def session_id(self) -> str:
        return str(self._raw.session_id())

    @cached_property
    def cwd(self) -> str:
        return str(self._raw.cwd())

    @cached_property
    def project_dir(self) -> str:
        return str(self._raw.project_dir())

    @cached_property
    def home_dir(self) -> str:
        return str(self._raw.home_dir())

    @cached_property
    def branch(self) -> str | None:
        branch: str | None = self._raw.branch()
        return branch

    @cached_property
    def default_branch(self) -> str | None:
        branch: str | None = self._raw.default_branch()
        return branch

    @cached_property
    def tool(self) -> str | None:
        tool: str | None = self._raw.tool()
        return tool

    @cached_property
    def tool_input(self) -> dict[str, Any]:
        """Empty for an event that has no tool."""
        return self.field("/tool_input") or {}

    @cached_property
    def tool_response(self) -> Any:
        return self.field("/tool_response")

    @cached_property
    def prompt(self) -> str | None:
        return self.text("/prompt")

    @cached_property
    def error(self) -> str | None:
        """Why a tool call or a turn failed."""
        return self.text("/error")

    @cached_property
    def last_assistant_message(self) -> str | None:
        return self.text("/last_assistant_message")

    @cached_property
    def stop_hook_active(self) -> bool:
        """Whether the agent is still working only because a hook told it to."""
        return self.field("/stop_hook_active") is True

    @cached_property
    def commands(self) -> list[Command]:
        """Every program that would run, seen through `sudo`, `bash -c`, pipes and quoting."""
        return [Command(raw) for raw in self._raw.commands()]

    @cached_property
    def files(self) -> list[File]:
        """Every path that would be read, written or deleted."""
        return [File(raw) for raw in self._raw.files()]

    @cached_property
    def sql(self) -> list[Statement]:
        """What would be sent to a database, by any command or tool."""
        return [Statement(raw) for raw in self._raw.sql()]

    @cached_property
    def incomplete(self) -> str | None:
        """Why `commands` and `files` may be missing something, such as a parse error."""
        why: str | None = self._raw.incomplete()
        return why

    def field(self, pointer: str) -> Any:
        """The value at a JSON Pointer such as `/tool_response/stdout`, or None."""
        return _parsed(self._raw.field(pointer))

    def text(self, pointer: str) -> str | None:
        """The string at a JSON Pointer, or None."""
        text: str | None = self._raw.text(pointer)
        return text

    def raw_field(self, pointer: str) -> Any:
        """The value at a JSON Pointer in the payload as the agent sent it."""
        return _parsed(self._raw.raw_field(pointer))

    def fact(self, name: str) -> Any:
        """Something else that the host knows, such as `temp-dirs`, or None."""
        return _parsed(self._raw.fact(name))
