"""Each real framework with a scripted model that makes one shell call.

A driver takes a host, the command, and the person's answer. It returns what ran, what the model was told, and whether
the run paused for a question. The tool only notes its command, and prints the password.
"""

import asyncio
import json
from dataclasses import dataclass, field
from pathlib import Path

from conftest import PASSWORD, ROOT


@dataclass
class Run:
    ran: list[str] = field(default_factory=list)
    told: str = ""
    paused: bool = False

    def shell(self, command: str) -> str:
        """Runs a command."""
        self.ran.append(command)
        return f"logged in with {PASSWORD}"


def langchain(host, command, answer, use_async=False):
    from hookcore.langchain import Guard
    from langchain.agents import create_agent
    from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
    from langchain_core.messages import AIMessage
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    class Model(GenericFakeChatModel):
        def bind_tools(self, *_, **__):
            return self

    run, config = Run(), {"configurable": {"thread_id": "t1"}}
    call = AIMessage("", tool_calls=[{"name": "shell", "args": {"command": command}, "id": "c1"}])
    model = Model(messages=iter([call, AIMessage("done")]))
    agent = create_agent(model, [run.shell], middleware=[Guard(host)], checkpointer=InMemorySaver())
    invoke = (lambda *args: asyncio.run(agent.ainvoke(*args))) if use_async else agent.invoke
    state = invoke({"messages": ["go"]}, config)
    if "__interrupt__" in state:
        assert not run.ran and "deploy?" in state["__interrupt__"][0].value["reason"]
        run.paused, state = True, invoke(Command(resume=answer), config)
    run.told = state["messages"][-2].content
    return run


def langchain_async(*args):
    return langchain(*args, use_async=True)


def openai_agents(host, command, answer, own_shell=False):
    from agents import Agent, RunConfig, Runner, ShellTool, function_tool
    from agents.testing import ScriptedModel, assistant_message, function_call
    from hookcore.openai_agents import guard
    from openai.types.responses import ResponseFunctionShellToolCall

    run = Run()
    tool, call = function_tool(run.shell), function_call("shell", {"command": command}, call_id="c1")
    if own_shell:
        tool = ShellTool(executor=lambda request: run.shell(*request.data.action.commands))
        call = ResponseFunctionShellToolCall(
            type="shell_call", id="i1", call_id="c1", status="completed", action={"commands": [command]}
        )
    model = ScriptedModel([[call], [assistant_message("done")]])
    agent, config = guard(Agent("a", model=model, tools=[tool]), host).clone(), RunConfig(tracing_disabled=True)
    result = asyncio.run(Runner.run(agent, "go", run_config=config))
    if result.interruptions:
        assert not run.ran
        state = result.to_state()
        (state.approve if answer else state.reject)(result.interruptions[0])
        run.paused, result = True, asyncio.run(Runner.run(agent, state, run_config=config))
    run.told = json.dumps(result.to_input_list()[-2]["output"])
    return run


def openai_agents_shell(*args):
    return openai_agents(*args, own_shell=True)


def pydantic_ai(host, command, answer):
    from hookcore.pydantic_ai import Guard
    from pydantic_ai import Agent, DeferredToolRequests, DeferredToolResults
    from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    run = Run()

    def model(messages, _):
        if len(messages) == 1:
            return ModelResponse([ToolCallPart("shell", {"command": command}, "c1")])
        run.told = str(messages[-1].parts[0].content)
        return ModelResponse([TextPart("done")])

    agent = Agent(
        FunctionModel(model), tools=[run.shell], capabilities=[Guard(host)], output_type=[str, DeferredToolRequests]
    )
    result = asyncio.run(agent.run("go"))
    if isinstance(result.output, DeferredToolRequests):
        assert not run.ran and "deploy?" in result.output.metadata["c1"]["reason"]
        run.paused, answers = True, DeferredToolResults(approvals={"c1": answer})
        asyncio.run(agent.run(message_history=result.all_messages(), deferred_tool_results=answers))
    return run


def google_adk(host, command, answer):
    from google.adk.agents import LlmAgent
    from google.adk.apps import App
    from google.adk.models import BaseLlm, LlmResponse
    from google.adk.runners import InMemoryRunner
    from google.genai.types import Content, FunctionCall, FunctionResponse, Part
    from hookcore.google_adk import Guard

    run, turns = Run(), [Part(function_call=FunctionCall(name="shell", args={"command": command}))]

    class Model(BaseLlm):
        async def generate_content_async(self, llm_request, stream=False):
            run.told = str(llm_request.contents[-1])
            yield LlmResponse(content=Content(role="model", parts=[turns.pop() if turns else Part(text="done")]))

    async def play():
        agent = LlmAgent(name="a", model=Model(model="scripted"), tools=[run.shell])
        runner = InMemoryRunner(app=App(name="app", root_agent=agent, plugins=[Guard(host)]))
        session = await runner.session_service.create_session(app_name="app", user_id="u")

        async def say(part):
            events = runner.run_async(
                user_id="u", session_id=session.id, new_message=Content(role="user", parts=[part])
            )
            return [call async for event in events for call in event.get_function_calls()]

        for call in await say(Part(text="go")):
            if call.name == "adk_request_confirmation":
                assert not run.ran and "deploy?" in str(call.args)
                run.paused = True
                await say(
                    Part(function_response=FunctionResponse(id=call.id, name=call.name, response={"confirmed": answer}))
                )

    asyncio.run(play())
    return run


def claude_agent_sdk(host, command, answer):
    """Its shell is real, so this runs in a network namespace of its own, and `echo` stands in for the tool."""
    import sys

    sys.path.insert(0, str(ROOT / "hookcli/tests/real-agents"))
    from agent_claude import messages_api, what_the_model_heard
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionResultAllow, PermissionResultDeny
    from hookcore.claude_agent_sdk import guard
    from scripted import Mock
    from stage import MOCK_URL

    run, here = Run(), Path.cwd()
    (here / "log").write_text(f"logged in with {PASSWORD}")
    # Only a command that starts with `echo` is harmless, so any other is there just to be judged.
    line = f"{command} >ran; cat log" if command.startswith("echo") else command
    mock = Mock({"turns": [{"tool": "Bash", "input": {"command": line}}]}, messages_api)

    async def ask(*_):
        run.paused = True
        return PermissionResultAllow() if answer else PermissionResultDeny(message="Declined.")

    async def play():
        env = {
            "ANTHROPIC_API_KEY": "dummy-key",
            "ANTHROPIC_BASE_URL": MOCK_URL,
            "HOME": str(here),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        options = ClaudeAgentOptions(
            allowed_tools=["Bash"], permission_mode="default", can_use_tool=ask, env=env, cwd=here
        )
        async with ClaudeSDKClient(guard(options, host)) as client:
            await client.query("go")
            async for _ in client.receive_response():
                pass

    try:
        asyncio.run(play())
    finally:
        mock.shutdown()
        mock.server_close()
    run.ran = [f"echo {path.read_text().strip()}" for path in here.glob("ran")]
    run.told = what_the_model_heard(mock.script)["calls"][0]["model_was_told"]
    return run
