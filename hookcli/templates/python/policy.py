from dataclasses import dataclass

from hookpolicy import Decision, Event, ask, deny, policy


@dataclass
class Settings:
    """`[policy.no-prod.settings]` in the user's config."""

    namespaces: tuple[str, ...] = ("prod",)


@policy(name="no-prod", version="0.1.0", on="PreToolUse", programs=["kubectl"], settings=Settings)
def judge(event: Event, settings: Settings) -> Decision | None:
    """Keeps kubectl out of production."""
    decision = None
    for command in event.commands:  # sees through sudo, bash -c, pipes and quoting
        if command.program != "kubectl":
            continue
        namespace = command.option("--namespace", "-n")
        if namespace in settings.namespaces:
            return deny(f"Deploy to {namespace} through the release pipeline.")
        if namespace and namespace.is_unknown:
            decision = ask("The namespace is only known at run time.")
    return decision
