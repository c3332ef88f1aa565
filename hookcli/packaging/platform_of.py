"""What a program runs on, read from its header, under each packager's names."""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass

# The oldest macOS that Rust's targets run on.
MACOS_TAGS = {"x64": "macosx_10_12_x86_64", "arm64": "macosx_11_0_arm64"}


@dataclass(frozen=True)
class Platform:
    """`system` and `cpu` are as Node.js names them."""

    system: str
    cpu: str
    wheel_tags: tuple[str, ...]

    @property
    def program(self) -> str:
        return "hookcli.exe" if self.system == "win32" else "hookcli"


def platform_of(program: bytes) -> Platform:
    """Raises ValueError for anything but a 64-bit program for x86 or ARM."""
    try:
        if program.startswith(b"\x7fELF\x02"):
            return linux(program)
        if program.startswith(b"\xcf\xfa\xed\xfe"):
            cpu = {0x0100_0007: "x64", 0x0100_000C: "arm64"}[number("I", program, 4)]
            return Platform("darwin", cpu, (MACOS_TAGS[cpu],))
        if program.startswith(b"MZ"):
            cpu = {0x8664: "x64", 0xAA64: "arm64"}[number("H", program, number("I", program, 0x3C) + 4)]
            return Platform("win32", cpu, ("win_amd64" if cpu == "x64" else "win_arm64",))
    except (KeyError, struct.error):
        pass
    raise ValueError("it is not a program for Linux, macOS or Windows on x86-64 or ARM64")


def linux(program: bytes) -> Platform:
    cpu, machine = {0x3E: ("x64", "x86_64"), 0xB7: ("arm64", "aarch64")}[number("H", program, 0x12)]
    start, size, count = number("Q", program, 0x20), number("H", program, 0x36), number("H", program, 0x38)
    interpreter = 3
    if all(number("I", program, start + size * index) != interpreter for index in range(count)):
        return Platform("linux", cpu, (f"manylinux_2_17_{machine}", f"musllinux_1_1_{machine}"))
    glibc = max((int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", program)), default=None)
    return Platform("linux", cpu, (f"manylinux_2_{max(glibc, 17)}_{machine}" if glibc else f"musllinux_1_2_{machine}",))


def number(kind: str, data: bytes, offset: int) -> int:
    return int(struct.unpack_from(f"<{kind}", data, offset)[0])
