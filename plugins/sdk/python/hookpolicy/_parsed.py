"""A command's arguments as the host sorted them, and what a git command would discard."""

from dataclasses import dataclass, field

from ._word import Word


@dataclass(frozen=True)
class CommandOption:
    """One option of a command. `-rf` is two."""

    name: str
    """With its dashes, as written."""
    value: Word | None = None
    depth: int = 0
    """How many words of the subcommand come before it."""


@dataclass(frozen=True)
class Operand:
    """An argument that is no option, no option's value and no part of the subcommand."""

    word: Word
    maybe_value_of: str | None = None
    """The option before it, if the host doesn't know whether that takes a value."""
    after_dashes: bool = False


@dataclass(frozen=True)
class Parsed:
    """A command's subcommand, options and operands, by the program's own grammar."""

    subcommand: list[str] = field(default_factory=list)
    """`compose` and `down` for `docker -H box compose down -v`. Words not known to be one are operands."""
    options: list[CommandOption] = field(default_factory=list)
    operands: list[Operand] = field(default_factory=list)
    takes_targets: bool = False
    """Each operand is a job of its own, as in `make clean release`."""

    def has(self, *names: str) -> bool:
        """Whether one of these options is on. The last mention counts, and `--no-NAME` or `=false` turns it off."""
        for option in reversed(self.options):
            if option.name in names:
                return option.value not in ("false", "no", "off", "none", "0")
            if option.name.startswith("--no-") and "--" + option.name.removeprefix("--no-") in names:
                return False
        return False

    def values(self, *names: str) -> list[Word]:
        """Every value of these options, then every operand that may be one."""
        given = [option.value for option in self.options if option.name in names and option.value is not None]
        return given + [operand.word for operand in self.operands if operand.maybe_value_of in names]


@dataclass(frozen=True)
class Loss:
    """Work that a git command would discard, and that exists nowhere else."""

    files: list[str] = field(default_factory=list)
    """The first 100, as absolute paths."""
    commits: list[str] = field(default_factory=list)
    """The newest 100, each as its short id and its subject."""
    unknown: str | None = None
    """Why there may be more, such as an earlier command of the same call."""

    @property
    def is_empty(self) -> bool:
        """Whether it is known that nothing would be lost."""
        return not self.files and not self.commits and self.unknown is None
