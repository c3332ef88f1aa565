"""The environment, the working folder and time zones, which WASI would quietly report as empty, `/` and UTC."""

import calendar
import os
import sys
import time
from collections.abc import Iterator, MutableMapping
from types import ModuleType
from typing import Any

from hookpolicy import Event

from .layout import SOURCES, STDLIB

_event: Event | None = None
_gmtime = time.gmtime
_MAPPING_HELPERS = ("os", "collections.abc", "_collections_abc", "posixpath", __name__)


def _caller() -> str:
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__") in _MAPPING_HELPERS:
        frame = frame.f_back
    return frame.f_code.co_filename


class _Environment(MutableMapping[str, str]):
    def __getitem__(self, name: str) -> str:
        caller, value = _caller(), None
        if _event and name in ("HOME", "PWD"):
            value = _event.home_dir if name == "HOME" else _event.cwd
        # The standard library looks for switches of its own, such as NO_COLOR.
        elif _event and not caller.startswith((f"{STDLIB}/", "<frozen")):
            value = _event.fact(f"env:{name}")
        elif caller.startswith(f"{SOURCES}/"):
            raise RuntimeError(f"${name} can be read only inside the policy's function, and with grants.env")
        if value is None:
            raise KeyError(name)
        return value

    def __iter__(self) -> Iterator[str]:
        if _caller().startswith(f"{SOURCES}/"):
            raise RuntimeError("the environment can't be listed; read each variable that grants.env names")
        return iter(())

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __setitem__(self, name: str, value: str) -> None:
        raise RuntimeError("a policy can't change the environment")

    def __delitem__(self, name: str) -> None:
        self[name] = ""


def _offset(seconds: float, zone: str | None = None) -> int:
    if _event is None:
        if _caller().startswith(f"{SOURCES}/"):
            raise RuntimeError("time zones are known only inside the policy's function")
        return 0
    offset = _event.fact(f"utc-offset:{int(seconds)}" + (f":{zone}" if zone else ""))
    if offset is None:
        raise RuntimeError(f"the host knows no time zone {zone}")
    return int(offset)


def _offset_of_wall_clock(seconds: float, zone: str | None = None) -> int:
    return _offset(seconds - _offset(seconds, zone), zone)


def _localtime(seconds: float | None = None) -> time.struct_time:
    seconds = time.time() if seconds is None else seconds
    offset = _offset(seconds)
    return time.struct_time((*_gmtime(seconds + offset), f"{offset // 3600:+03}", offset))


def _mktime(fields: time.struct_time) -> float:
    seconds = calendar.timegm(fields)
    return float(seconds - _offset_of_wall_clock(seconds))


def _zoneinfo() -> ModuleType:
    from datetime import datetime, timedelta, tzinfo

    class ZoneInfo(tzinfo):
        def __init__(self, key: str) -> None:
            self.key = key

        def __str__(self) -> str:
            return self.key

        def utcoffset(self, moment: datetime | None) -> timedelta | None:
            return timedelta(seconds=_offset_of_wall_clock(_as_utc(moment), self.key)) if moment else None

        def fromutc(self, moment: datetime) -> datetime:
            return moment + timedelta(seconds=_offset(_as_utc(moment), self.key))

        def tzname(self, moment: datetime | None) -> str:
            return self.key

        def dst(self, moment: datetime | None) -> None:
            return None

    def _as_utc(moment: datetime) -> int:
        return calendar.timegm(moment.replace(tzinfo=None).timetuple())

    module = ModuleType("zoneinfo")
    vars(module).update(ZoneInfo=ZoneInfo, ZoneInfoNotFoundError=KeyError)
    return module


def install() -> None:
    """Must come before the author's imports, which may take these by name."""
    modules: dict[str, Any] = sys.modules
    # The native `datetime` asks the C library for local time, and the one in Python asks `time`.
    modules["_datetime"] = None
    modules.pop("datetime", None)
    strftime, asctime = time.strftime, time.asctime
    vars(time).update(
        localtime=_localtime,
        mktime=_mktime,
        strftime=lambda form, fields=None: strftime(form, fields or _localtime()),
        asctime=lambda fields=None: asctime(fields or _localtime()),
        ctime=lambda seconds=None: asctime(_localtime(seconds)),
    )
    modules["zoneinfo"] = _zoneinfo()
    vars(os)["environ"] = _Environment()
    os.chdir(SOURCES)


def enter(event: Event) -> None:
    """A relative path starts at the project, as it does for `files`."""
    global _event
    _event = event
    os.chdir(event.project_dir)
