"""Makes hookcli's wheel, npm tarballs and Claude Code plugin from one binary, which is never run."""

from __future__ import annotations

import argparse
import base64
import hashlib
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Mapping
from pathlib import Path

from platform_of import Platform, platform_of

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
LICENSES = ("LICENSE-APACHE", "LICENSE-MIT")
NPM_PLATFORMS = [f"{system}-{cpu}" for system in ("darwin", "linux", "win32") for cpu in ("arm64", "x64")]

Files = Mapping[str, bytes]


def setting(manifest: Path, key: str) -> str:
    found = re.search(rf'^{key} = "(.*)"$', manifest.read_text(encoding="utf-8"), re.MULTILINE)
    return found[1] if found else sys.exit(f"{manifest} has no {key}")


VERSION = setting(ROOT / "Cargo.toml", "version")
ABOUT = {
    "name": "hookcli",
    "version": VERSION,
    "description": setting(HERE.parent / "Cargo.toml", "description"),
    "license": setting(ROOT / "Cargo.toml", "license"),
}


def as_json(value: object) -> bytes:
    return f"{json.dumps(value, indent=2)}\n".encode()


def from_root(*names: str) -> Files:
    return {name: (ROOT / name).read_bytes() for name in names}


def mode_of(name: str) -> int:
    return 0o755 if Path(name).stem == "hookcli" else 0o644


def lay_out(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        (folder / name).chmod(mode_of(name))


def wheel(program: bytes, platform: Platform, out: Path) -> None:
    """The program is the wheel's script, so no Python stands between the user and it."""
    stem = f"hookcli-{VERSION}"
    metadata = (
        f"Metadata-Version: 2.4\nName: hookcli\nVersion: {VERSION}\nSummary: {ABOUT['description']}\n"
        f"License-Expression: {ABOUT['license']}\nDescription-Content-Type: text/markdown\n\n"
    )
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platform.wheel_tags)
    files = {
        f"{stem}.data/scripts/{platform.program}": program,
        f"{stem}.dist-info/METADATA": metadata.encode() + (ROOT / "README.md").read_bytes(),
        f"{stem}.dist-info/WHEEL": f"Wheel-Version: 1.0\nGenerator: hookcli\nRoot-Is-Purelib: false\n{tags}".encode(),
        **{f"{stem}.dist-info/licenses/{name}": text for name, text in from_root(*LICENSES).items()},
    }
    record = "".join(f"{name},sha256={digest(content)},{len(content)}\n" for name, content in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    with zipfile.ZipFile(out / f"{stem}-py3-none-{'.'.join(platform.wheel_tags)}.whl", "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, (0o100000 | mode_of(name)) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)


def digest(content: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()


def npm(program: bytes, platform: Platform, out: Path) -> None:
    """npm picks the platform's package by `os` and `cpu`, so nothing runs at install time."""
    launcher = {
        **ABOUT,
        "type": "module",
        "bin": {"hookcli": "hookcli.js"},
        "engines": {"node": ">=18"},
        "optionalDependencies": {f"hookcli-{name}": VERSION for name in NPM_PLATFORMS},
    }
    name = f"hookcli-{platform.system}-{platform.cpu}"
    native = {**ABOUT, "name": name, "os": [platform.system], "cpu": [platform.cpu], "preferUnplugged": True}
    packages = [
        {"package.json": as_json(launcher), "hookcli.js": (HERE / "hookcli.js").read_bytes(), **from_root("README.md")},
        {"package.json": as_json(native), f"bin/{platform.program}": program},
    ]
    tool = shutil.which("npm") or sys.exit("npm is not on PATH")
    for files in packages:
        with tempfile.TemporaryDirectory() as folder:
            lay_out(Path(folder), {**files, **from_root(*LICENSES)})
            pack = [tool, "pack", "--silent", "--pack-destination", str(out)]
            subprocess.run(pack, cwd=folder, check=True, stdout=subprocess.DEVNULL)


def claude_plugin(program: bytes, platform: Platform, out: Path) -> None:
    """The folder is its own marketplace. The program isn't in `bin`, which would put it on the agent's PATH."""
    command = f"${{CLAUDE_PLUGIN_ROOT}}/libexec/{platform.program}"
    hooks = {}
    for event, limits in json.loads((HERE / "claude-events.json").read_bytes()).items():
        args = ["run", "--agent", "claude", "--event", event, "--timeout", str(limits["timeout"])]
        hooks[event] = [{"hooks": [{"type": "command", "command": command, "args": args, **limits}]}]
    owner, description = {"name": "hookcore"}, ABOUT["description"]
    plugins = [{"name": "hookcli", "source": "./", "description": description}]
    files = {
        ".claude-plugin/plugin.json": as_json({**ABOUT, "author": owner}),
        ".claude-plugin/marketplace.json": as_json(
            {"name": "hookcli", "owner": owner, "description": description, "plugins": plugins}
        ),
        "hooks/hooks.json": as_json({"hooks": hooks}),
        f"libexec/{platform.program}": program,
    }
    lay_out(out / "claude-plugin", {**files, **from_root(*LICENSES)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="build.sh", description=__doc__)
    parser.add_argument("--binary", required=True, type=Path, metavar="BIN", help="hookcli, built for any platform")
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder for the packages")
    options = parser.parse_args()
    try:
        program = options.binary.read_bytes()
        platform = platform_of(program)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot package {options.binary}: {error}")
    out = options.out.resolve()
    out.mkdir(parents=True, exist_ok=True)
    for make in (wheel, npm, claude_plugin):
        make(program, platform, out)
    print(*sorted(out.iterdir()), sep="\n")


if __name__ == "__main__":
    main()
