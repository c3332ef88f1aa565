"""Tools take and give any object, and policies read JSON."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Mapping, Set
from typing import Any


def _plain(value: Any) -> object:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, bytes | bytearray):
        return value.decode(errors="replace")
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return list(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return str(value)


_strict = json.JSONEncoder(default=_plain, allow_nan=False, check_circular=False).encode


def to_json(value: object) -> str:
    try:
        return _strict(value)
    except ValueError:
        # JSON has no NaN or infinity, so they go by their names.
        return json.dumps(json.loads(json.dumps(value, default=_plain), parse_constant=str))
