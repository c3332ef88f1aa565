"""The rule of `rule.toml` through the Python binding, and the same in Microsoft's toolkit."""

import os
import statistics
import sys
import time
from collections.abc import Callable

from agent_os.policies import PolicyDocument, PolicyEvaluator

from hookcore import Host


def measure(name: str, passes: Callable[[str], bool]) -> None:
    if passes("kubectl delete pod web") or not passes("kubectl get pods"):
        sys.exit(f"{name} judges wrongly")
    times = []
    for _ in range(int(sys.argv[1])):
        start = time.perf_counter()
        passes("kubectl get pods")
        times.append(time.perf_counter() - start)
    print(f"  {name:28} {statistics.median(times) * 1e6:6.0f} µs")


cwd = os.getcwd()
host = Host(config="rule.toml", default_policies=False, tools={"shell": {"command": "command"}})
measure("Python", lambda command: host.before("shell", {"command": command}, cwd=cwd).verdict == "abstain")

condition = {"field": "command", "operator": "matches", "value": "kubectl delete"}
rule = {"name": "no-delete", "condition": condition, "action": "deny"}
toolkit = PolicyEvaluator(policies=[PolicyDocument.model_validate({"name": "benchmark", "rules": [rule]})])
measure(
    "Agent Governance Toolkit", lambda command: toolkit.evaluate({"tool_name": "shell", "command": command}).allowed
)
