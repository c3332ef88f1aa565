import asyncio
import faulthandler
import os
import signal
import threading

import pytest
from conftest import CACHE, PASSWORD, PROBE

from hookcore import Host


def test_the_example_writes_nothing(project, monkeypatch):
    monkeypatch.setenv("HOME", str(project))
    host = Host(tools={"shell": {"command": "command"}})
    outcome = host.before("shell", {"command": "sudo rm -rf ~"}, cwd=".")
    assert (outcome.verdict, bool(outcome.rule and outcome.reason), outcome.failures) == ("deny", True, ())
    assert asyncio.run(host.before_async("shell", {"command": "ls"})).verdict == "abstain"
    assert os.listdir(project) == [".env"]


def test_questions(host):
    verdicts = [
        host.before("Bash", {"command": "echo deploy"}, **options).verdict
        for options in ({}, {"approved": True}, {"can_ask": False})
    ]
    assert verdicts == ["ask", "allow", "deny"]


def test_any_output_is_masked_or_withheld(host):
    class Row:
        def __str__(self):
            return PASSWORD

    for output in (PASSWORD.encode(), Row(), {PASSWORD}, [float("nan"), "\ud83d", PASSWORD]):
        assert "[hidden: DB_PASSWORD]" in str(host.after("query", {}, output).output)
    assert host.after("query", {}, Row).output is None
    loop = [PASSWORD]
    loop.append(loop)
    assert "withheld" in host.after("query", {}, loop).output
    assert host.before("query", loop).verdict == "deny"


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"config": "missing.toml"}, "missing.toml"),
        ({"config": {"policy": {"shell-guard": {"fule": 1}}}}, "fule"),
        ({"policies": ["missing.wasm"]}, "missing.wasm"),
        ({"tools": {"shell": {"comand": "x"}}}, "tools.shell"),
        ({"audit": True}, "data folder"),
    ],
)
def test_mistakes_are_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        Host(cache_dir=CACHE, **options)


def test_a_trap_is_a_denial_whoever_handles_signals(crashing):
    faulthandler.disable()
    faulthandler.enable(file=2)
    outcome = crashing.before("Bash", {"command": "crash"})
    assert (outcome.verdict, outcome.failures[0].kind, outcome.failures[0].policy) == ("deny", "trap", "probe")


def spinning(**more):
    limits = {"fuel": 10**15, "timeout": "300ms"}
    return Host(policies=[PROBE], default_policies=False, config={"policy": {"probe": limits}}, **more)


def test_other_threads_run_meanwhile():
    host, turns = spinning(cache_dir=CACHE), 0
    judging = threading.Thread(target=host.before, args=("Bash", {"command": "spin"}))
    judging.start()
    while judging.is_alive():
        judging.join(0.001)
        turns += 1
    assert turns > 5


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_forked_child_keeps_its_deadlines_and_can_compile():
    host = spinning()
    busy = threading.Thread(target=host.before, args=("Bash", {"command": "spin"}))
    busy.start()
    if (child := os.fork()) == 0:
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(120)
        kinds = [it.before("Bash", {"command": "spin"}).failures[0].kind for it in (host, spinning())]
        os._exit(0 if kinds == ["timeout"] * 2 else 1)
    busy.join()
    assert os.waitpid(child, 0)[1] == 0
