"""The author's files inside the component: only those that it imports, reads while loading, or names in `include`."""

import builtins
import io
import os
import stat
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .layout import SOURCES

#: The content of each, by its absolute path.
files: dict[str, bytes] = {}
_read: set[str] = set()
_open, _stat, _listdir = io.open, os.stat, os.listdir


def _own(path: object) -> str | None:
    text = os.path.normpath(os.fsdecode(path)) if isinstance(path, str | bytes | os.PathLike) else ""
    return text if f"{text}/".startswith(f"{SOURCES}/") else None


def watch() -> None:
    """Notes what loading the policy reads, since that may be in the memory which is saved."""

    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (path := _own(os.path.abspath(arguments[0]) if isinstance(arguments[0], str) else None)):
            _read.add(path)

    sys.addaudithook(note)


def include(globs: Iterable[str]) -> None:
    for glob in globs:
        found = [path for match in SOURCES.glob(glob) for path in [match, *match.rglob("*")] if path.is_file()]
        if not found:
            raise FileNotFoundError(f"`include` has {glob!r}, which matches no file of the project")
        files.update((str(path), path.read_bytes()) for path in found)


def listing() -> list[str]:
    return sorted(str(Path(path).relative_to(SOURCES)) for path in _read | files.keys() if os.path.isfile(path))


def _missing(path: str) -> RuntimeError:
    # Not an OSError, which `os.path.exists` would turn into a no.
    name = os.path.relpath(path, SOURCES)
    return RuntimeError(f"{name} is not in the component; name it in @policy(include=[…])")


def _below(folder: str) -> list[str]:
    return sorted({path[len(folder) + 1 :].split("/")[0] for path in files if path.startswith(f"{folder}/")})


def _open_shipped(file: Any, mode: str = "r", buffering: int = -1, *args: Any, **kwargs: Any) -> Any:
    if (path := _own(file)) is None or mode.strip("rbt"):
        return _open(file, mode, buffering, *args, **kwargs)
    if path not in files:
        raise _missing(path)
    content = io.BytesIO(files[path])
    return content if "b" in mode else io.TextIOWrapper(content, *args, **kwargs)


def _stat_shipped(path: Any, **kwargs: Any) -> os.stat_result:
    if (own := _own(path)) is None:
        return _stat(path, **kwargs)
    if own not in files and own != str(SOURCES) and not _below(own):
        raise _missing(own)
    kind = stat.S_IFREG if own in files else stat.S_IFDIR
    return os.stat_result((kind | 0o555, 0, 0, 1, 0, 0, len(files.get(own, b"")), 0, 0, 0))


def serve() -> None:
    """Answers for the policy's own folder from memory."""
    calls = {
        "stat": _stat_shipped,
        "lstat": lambda path, **kwargs: _stat_shipped(path, follow_symlinks=False, **kwargs),
        "listdir": lambda path=".": _below(own) if (own := _own(path)) else _listdir(path),
    }
    vars(os).update(calls)
    for module in (io, builtins):
        vars(module)["open"] = _open_shipped
