import frameworks
import pytest
from conftest import PASSWORD

DRIVERS = "langchain langchain_async openai_agents openai_agents_shell pydantic_ai google_adk claude_agent_sdk"


@pytest.fixture(params=DRIVERS.split())
def play(request):
    return getattr(frameworks, request.param)


def test_a_denied_call_does_not_run(play, host):
    run = play(host, "git push --force origin main", True)
    assert (run.ran, run.paused) == ([], False) and "shell-guard" in run.told


@pytest.mark.parametrize("answer", [True, False])
def test_a_question_pauses_and_the_answer_counts(play, host, answer):
    run = play(host, "echo deploy", answer)
    assert (run.ran, run.paused) == (["echo deploy"] * answer, True) and PASSWORD not in run.told


def test_the_rewritten_call_runs_and_its_output_is_masked(play, host):
    run = play(host, "echo old", False)
    assert run.ran == ["echo new"] and "[hidden: DB_PASSWORD]" in run.told and PASSWORD not in run.told


def test_a_policy_that_traps_denies(play, crashing):
    run = play(crashing, "crash", True)
    assert (run.ran, run.paused) == ([], False) and "could not judge" in run.told


def test_openais_patch_tool_is_guarded(host):
    import asyncio
    from types import SimpleNamespace

    from agents import Agent, ApplyPatchTool, RunContextWrapper
    from agents.editor import ApplyPatchOperation
    from hookcore.openai_agents import guard

    editor = SimpleNamespace(create_file=lambda operation: operation.path)
    [tool] = asyncio.run(guard(Agent("a", tools=[ApplyPatchTool(editor)]), host).get_all_tools(RunContextWrapper(None)))
    plain, secret = (
        asyncio.run(tool.editor.create_file(ApplyPatchOperation("create_file", path, "+A=1"))) for path in ("a", ".env")
    )
    assert (plain, secret.status) == ("a", "failed")
