"""The conformance policy in Python: see README.md."""

import json
import os
import time
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import interpreter

from hookpolicy import (
    CapabilityError,
    Command,
    Decision,
    Event,
    File,
    Word,
    abstain,
    allow,
    ask,
    context,
    defer,
    deny,
    files,
    http,
    model,
    policy,
    process,
    rewrite,
    runtime,
    state,
)


@dataclass
class Settings:
    greeting: str = "hello"


@policy(
    version="1.2.3",
    on={"PreToolUse": "Bash|Write", "UserPromptSubmit": None, "PermissionDenied": None},
    settings=Settings,
    grants={
        "process": [["sh", "-c"]],
        "http": ["127.0.0.1"],
        "secrets": {"TOKEN": ["127.0.0.1"]},
        "files": {"read": ["{project}/docs"], "write": ["{project}/out"]},
        "state": True,
        "model": True,
    },
    limits={"timeout": "30s"},
)
def conformance(event: Event, settings: Settings) -> Decision | None:
    probe = event.field("/probe")
    match [probe["op"], *probe["args"]]:
        case ["abstain"]:
            return None
        case ["allow"]:
            return allow()
        case ["ask" | "defer" | "deny" as verdict, reason, rule, told]:
            return {"ask": ask, "defer": defer, "deny": deny}[verdict](reason, rule=rule, context=told)
        case ["rewrite", command]:
            return rewrite({"command": command})
        case ["notice", text]:
            return abstain(user_message=text)
        case ["retry"]:
            return abstain(retry=True)
        case ["extra", key]:
            return abstain(extra={key: True})
        case ["greeting"]:
            return context(settings.greeting)
        case ["crash"]:
            raise ValueError("the author's message")
        case ["uncaught", path]:
            return context(files.read_text(path))
    try:
        return context(shown(observe(event, probe)))
    except CapabilityError as error:
        return context(f"{error.kind}: {error}")


def observe(event: Event, probe: dict[str, Any]) -> object:
    timeout = int(probe["timeout"]) / 1000 if "timeout" in probe else None
    match [probe["op"], *probe["args"]]:
        case ["event"]:
            places = event.cwd, event.project_dir, event.home_dir, event.branch, event.default_branch
            return row(event.name, event.agent, event.session_id, event.tool, *places, event.incomplete is not None)
        case ["text", pointer]:
            return event.text(pointer)
        case ["size", pointer]:
            return len((event.text(pointer) or "").encode())
        case ["field" | "raw-field" | "fact" as source, key]:
            value = {"field": event.field, "raw-field": event.raw_field, "fact": event.fact}[source](key)
            return None if value is None else json.dumps(value, separators=(",", ":"))
        case ["commands"]:
            return "\n".join(map(command_row, event.commands))
        case ["files"]:
            return "\n".join(map(file_row, event.files))
        case ["option", *names]:
            option = event.commands[-1].option(*names)
            return option and ("unknown" if option.is_unknown else f"is {option}")
        case ["parsed"]:
            command, parsed = event.commands[-1], event.commands[-1].parsed
            named = listed(f"{option.name}={shown(option.value)}" for option in parsed.options)
            words = listed(parsed.subcommand), named, listed(operand.word for operand in parsed.operands)
            return row(command.usual_name, *words, listed(command.reached_by), command.presumed)
        case ["sql"]:
            return listed(f"{statement.verb}:{shown(statement.target)}" for statement in event.sql)
        case ["discards"]:
            loss = event.commands[-1].discards
            return loss and listed(loss.files)
        case ["status"]:
            return listed(f"{file.status}:{shown(file.saved)}" for file in event.files)
        case ["flag", *names]:
            return event.commands[-1].has_flag(*names)
        case ["operands", *valued]:
            return listed(event.commands[-1].operands(*valued))
        case ["print", text]:
            print(text)
        case ["now"]:
            return time.time_ns() // 1_000_000
        case ["remaining"]:
            return round(runtime.remaining() * 1000)
        case ["run", *argv]:
            job = {key: probe.get(key) for key in ("cwd", "stdin", "lock")}
            output = process.run(argv, timeout=timeout, **job)
            return row(output.status, output.stdout[:1000], output.stderr, output.truncated)
        case ["http", method, url, header, body]:
            options = http.Options(headers={"X-Probe": header}, body=body)
            if timeout:
                options["timeout"] = timeout
            if "sign" in probe:
                options["sign"] = http.Signature("sign", "TOKEN", probe["sign"])
            response = http.request(method, url, **options)
            return row(response.status, response.headers.get("x-reply"), response.text)
        case ["overlap", *urls]:
            return listed(wait().text for wait in [http.start("GET", url) for url in urls])
        case ["read", path]:
            return files.read(path).hex()
        case ["read-part", path, offset, length]:
            return files.read_part(path, int(offset), int(length)).hex()
        case ["write", path, text]:
            files.write(path, text)
        case ["remove", path]:
            files.remove(path)
        case ["stat", path]:
            entry = files.stat(path)
            return entry and row(entry.name, entry.is_dir, entry.size, entry.modified_ms)
        case ["list", path]:
            return listed(entry.name + "/" * entry.is_dir for entry in files.list_dir(path))
        case ["get", scope, key]:
            return getattr(state, scope).get(key)
        case ["set", scope, key, value]:
            getattr(state, scope).set(key, value or None)
        case ["swap", scope, key, expected, value]:
            return getattr(state, scope).swap(key, expected or None, value or None)
        case ["count", scope, key]:
            return getattr(state, scope).update(key, lambda old: str(int(old or 0) + 1))
        case ["model", text, system]:
            return model.ask(text, system=system, max_tokens=7, timeout=timeout)
        case [op, *args]:
            return misbehave(op, args)
    return None


def misbehave(op: str, args: list[str]) -> object:
    match op:
        case "open":
            try:
                with open(args[0]) as file:
                    return file.read()
            except OSError:
                return None
        case "getenv":
            return os.environ.get(args[0])
        case "sleep":
            time.sleep(3600)
        case "flood":
            for _ in range(256):
                print("x" * 65535)
        case "huge":
            return "x" * (32 << 20)
        case "spin":
            while True:
                pass
        case "hog":
            try:
                return len([bytearray(64 << 20) for _ in range(32)])
            except MemoryError:
                return None
        case "recurse":
            return misbehave(op, args)
        case _:
            return getattr(interpreter, op.replace("-", "_"))(*args)
    return None


def shown(value: object) -> str:
    if isinstance(value, Word) and not value.is_literal:
        return f"<{value.certainty} {value}>"
    return "-" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def row(*values: object) -> str:
    return "|".join(map(shown, values))


def listed(values: Iterable[object]) -> str:
    return ",".join(map(shown, values))


def command_row(command: Command) -> str:
    env = listed(f"{name}={shown(value)}" for name, value in command.env.items())
    sources = (listed(source.program for source in sources) for sources in (command.fed_by, command.code_from))
    argv = listed([command.program, *command.args])
    return row(argv, command.cwd, env, listed(command.via), command.remote, command.stdin, *sources)


def file_row(file: File) -> str:
    program = file.command and file.command.program
    marks = file.recursive, file.exists, file.quiet
    return row(file.access, file.path, *marks, file.new_text, file.link, file.copy_of, program)
