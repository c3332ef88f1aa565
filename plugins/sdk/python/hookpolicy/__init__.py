"""Write sandboxed hook policies for coding agents.

    from hookpolicy import deny, policy

    @policy(on="PreToolUse")
    def no_prod(event):
        for command in event.commands:
            if command.program == "kubectl" and command.option("--namespace", "-n") == "prod":
                return deny("Deploy to prod through the release pipeline.")

Build it with `hookcli policy build no_prod.py`. `hookpolicy.testing` runs it natively.
"""

from . import files, http, model, process, runtime, state
from ._decision import Decision, Details, Verdict, abstain, allow, ask, context, defer, deny, merge, rewrite
from ._event import Access, Command, Event, File, FileStatus, Statement
from ._host import CapabilityError
from ._manifest import EventName, Grants, Limits, Rule
from ._parsed import CommandOption, Loss, Operand, Parsed
from ._policy import Policy, policy
from ._settings import SettingsError
from ._word import Certainty, Word

__all__ = [
    "Access",
    "CapabilityError",
    "Certainty",
    "Command",
    "CommandOption",
    "Decision",
    "Details",
    "Event",
    "EventName",
    "File",
    "FileStatus",
    "Grants",
    "Limits",
    "Loss",
    "Operand",
    "Parsed",
    "Policy",
    "Rule",
    "SettingsError",
    "Statement",
    "Verdict",
    "Word",
    "abstain",
    "allow",
    "ask",
    "context",
    "defer",
    "deny",
    "files",
    "http",
    "merge",
    "model",
    "policy",
    "process",
    "rewrite",
    "runtime",
    "state",
]
