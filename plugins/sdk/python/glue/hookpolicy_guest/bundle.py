"""Loads the author's policy, and all that it may import later, while the component is being built."""

import contextlib
import importlib
import sys
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

from hookpolicy import Policy

from . import archive, errors, shipped, surroundings
from .imports import advice, imports_of
from .layout import SOURCES, shown

# Imported behind the scenes by modules that policies often use, and slow to compile on each call.
_COMPANIONS = {"datetime": ("_strptime",), "encodings": ("encodings.ascii", "encodings.latin_1", "encodings.utf_8_sig")}


class BuildError(Exception):
    """Something for the author to fix."""


def bundle(glue: Path) -> Policy[Any]:
    """`hookcli` names the entry in `entry.txt`, shows the author `report.txt`, and checks what `shipped.txt` lists."""
    sys.dont_write_bytecode = True
    try:
        entry = SOURCES / (glue / "entry.txt").read_text(encoding="utf-8")
        surroundings.install()
        shipped.watch()
        policy = _policy_in(_load(entry), entry)
        _load_later_imports()
        shipped.include(policy.include)
        archive.install(shipped.files)
        (glue / "shipped.txt").write_text("\n".join(shipped.listing()), encoding="utf-8")
    except BaseException as error:
        (glue / "report.txt").write_text(_explain(error), encoding="utf-8")
        raise
    return policy


def draft(entry: str, sources: Mapping[str, str], *, thorough: bool) -> Policy[Any]:
    """The policy as it has been edited since this component was built, for `hookcli policy test`."""
    own = set(_own_modules().values())
    for name in [name for name, module in sys.modules.items() if module in own]:
        del sys.modules[name]
    shipped.files.update((str(SOURCES / name), text.encode()) for name, text in sources.items())
    for earlier in sys.meta_path:
        if isinstance(earlier, archive.Archive):
            earlier.add_own(shipped.files)
    policy = _policy_in(_load(SOURCES / entry), SOURCES / entry)
    if thorough:
        _load_later_imports()
    return policy


def _load(entry: Path) -> ModuleType:
    _check(entry, None)
    if entry.parent != SOURCES and str(entry.parent) not in sys.path:
        sys.path.insert(sys.path.index(str(SOURCES)), str(entry.parent))
    # A policy may well be called secrets.py.
    taken = entry.stem in sys.stdlib_module_names or entry.stem in sys.modules
    name = "hookpolicy_entry" if taken or not entry.stem.isidentifier() else entry.stem
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(entry), ""
    exec(compile(entry.read_bytes(), entry, "exec", dont_inherit=True), module.__dict__)
    return module


def _policy_in(module: ModuleType, entry: Path) -> Policy[Any]:
    found = {value: name for name, value in vars(module).items() if isinstance(value, Policy)}
    if not found:
        raise BuildError(f'{shown(str(entry))} defines no policy; put @policy(on="PreToolUse") above a function')
    if len(found) > 1:
        raise BuildError(
            f"{shown(str(entry))} defines several policies ({', '.join(found.values())}) and a component holds one; "
            "give each a file, or give one a list for `on` and look at `event.name`"
        )
    return next(iter(found))


def _check(path: Path, package: str | None) -> None:
    obstacles = ((found.line, found.obstacle()) for found in imports_of(path, package))
    problems = [f"{shown(str(path))}:{line}: {obstacle}" for line, obstacle in obstacles if obstacle]
    if problems:
        raise BuildError("\n".join(problems))


def _load_later_imports() -> None:
    """Runs the imports inside the author's functions now, so that a bad one fails the build and not a call."""
    done: set[str] = set()
    while waiting := [(file, module) for file, module in _own_modules().items() if file not in done]:
        for file, module in waiting:
            done.add(file)
            _check(Path(file), module.__package__)
            for found in imports_of(Path(file), module.__package__):
                try:
                    __import__(found.module, fromlist=found.names)
                except Exception as error:
                    if not found.optional:
                        raise BuildError(f"{shown(file)}:{found.line}: {_explain(error)}") from None
    for name, companions in _COMPANIONS.items():
        for companion in companions if name in sys.modules else ():
            importlib.import_module(companion)


def _own_modules() -> dict[str, ModuleType]:
    files = ((getattr(module, "__dict__", {}).get("__file__"), module) for module in list(sys.modules.values()))
    return {file: module for file, module in files if isinstance(file, str) and file.startswith(f"{SOURCES}/")}


def _explain(error: BaseException) -> str:
    if isinstance(error, BuildError):
        return str(error)
    if isinstance(error, ImportError):
        # `import ssl` fails as a missing `_ssl`, which says less than the table of obstacles does.
        for file, _, _ in errors.frames(error):
            try:
                with contextlib.suppress(OSError):
                    if file.startswith(f"{SOURCES}/"):
                        _check(Path(file), None)
            except BuildError as known:
                return str(known)
    return errors.describe(error) + advice(error)
