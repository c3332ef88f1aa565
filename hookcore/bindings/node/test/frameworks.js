// Each real framework with a scripted model that makes one shell call. A driver takes a host, the command and the
// person's answer, and notes on `run` what the model was told and whether the run paused for a question.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { text } from "node:stream/consumers";

import { z } from "zod";

import { PASSWORD, ROOT } from "./support.js";

const schema = z.object({ command: z.string() });
const description = "Runs a command.";

export async function langchain(run, host, command, answer) {
  const { FakeToolCallingModel, createAgent, tool } = await import("langchain");
  const { Command, MemorySaver } = await import("@langchain/langgraph");
  const { guard } = await import("hookcore/langchain");
  const model = new FakeToolCallingModel({ toolCalls: [[{ name: "shell", args: { command }, id: "c1" }], []] });
  const tools = [tool(run.shell, { name: "shell", description, schema })];
  const agent = createAgent({ model, tools, middleware: [guard(host)], checkpointer: new MemorySaver() });
  const config = { configurable: { thread_id: "t1" } };
  const { __interrupt__ } = await agent.invoke({ messages: ["go"] }, config);
  if (__interrupt__) {
    run.pause();
    // `false` would count as no answer at all.
    await agent.invoke(new Command({ resume: answer || "no" }), config);
  }
  run.told = JSON.stringify((await agent.getState(config)).values.messages.slice(2));
}

async function openai(run, host, answer, tool, call) {
  const { Agent, Runner } = await import("@openai/agents");
  const { ScriptedModel, assistantMessage } = await import("@openai/agents-core/testing");
  const { guard } = await import("hookcore/openai-agents");
  const model = new ScriptedModel([[call], [assistantMessage("done")]]);
  const agent = guard(new Agent({ name: "a", model, tools: [tool] }), host).clone({});
  const runner = new Runner({ tracingDisabled: true });
  let result = await runner.run(agent, "go");
  for (const question of result.interruptions) {
    run.pause();
    result.state[answer ? "approve" : "reject"](question);
    result = await runner.run(agent, result.state);
  }
  run.told = JSON.stringify(result.history.at(-2));
}

export async function openaiAgents(run, host, command, answer) {
  const { tool } = await import("@openai/agents");
  const call = { type: "function_call", name: "shell", callId: "c1", arguments: JSON.stringify({ command }) };
  await openai(run, host, answer, tool({ name: "shell", description, parameters: schema, execute: run.shell }), call);
}

export async function openaiAgentsShell(run, host, command, answer) {
  const { shellTool } = await import("@openai/agents");
  const outcome = { type: "exit", exitCode: 0 };
  const shell = { run: async ({ commands }) => ({ output: [{ stdout: run.shell({ command: commands[0] }), stderr: "", outcome }] }) };
  const call = { type: "shell_call", callId: "c1", status: "completed", action: { commands: [command] } };
  await openai(run, host, answer, shellTool({ shell }), call);
}

const vercel = (name, mock) => async (run, host, command, answer) => {
  const { generateText, stepCountIs, tool } = await import(name);
  const { guard } = await import("hookcore/ai");
  const turns = [{ type: "tool-call", toolCallId: "c1", toolName: "shell", input: JSON.stringify({ command }) }];
  const doGenerate = async ({ prompt }) => {
    run.told = JSON.stringify(prompt.at(-1));
    const [part, usage] = [turns.pop(), { inputTokens: {}, outputTokens: {} }];
    return { content: [part ?? { type: "text", text: "done" }], finishReason: { unified: part ? "tool-calls" : "stop" }, usage, warnings: [] };
  };
  const model = new (await import(`${name}/test`))[mock]({ doGenerate });
  const tools = guard({ shell: tool({ description, inputSchema: schema, execute: run.shell }) }, host);
  const messages = [{ role: "user", content: "go" }];
  const result = await generateText({ model, tools, messages, stopWhen: stepCountIs(3) });
  for (const { approvalId } of result.content.filter((part) => part.type === "tool-approval-request")) {
    run.pause();
    messages.push(...result.response.messages, { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved: answer }] });
    await generateText({ model, tools, messages });
  }
};
export const ai6 = vercel("ai6", "MockLanguageModelV3");
export const ai7 = vercel("ai", "MockLanguageModelV4");

const MODEL = `
import json, sys
from agent_claude import messages_api, what_the_model_heard
from scripted import Mock
mock = Mock({"turns": [{"tool": "Bash", "input": {"command": sys.argv[1]}}]}, messages_api)
print(mock.server_port, file=sys.stderr, flush=True)
sys.stdin.read()
print(what_the_model_heard(mock.script)["calls"][0]["model_was_told"])`;

/** Its shell is real, so this runs in a network namespace of its own, and `echo` stands in for the tool. */
export async function claudeAgentSdk(run, host, command, answer) {
  const { query } = await import("@anthropic-ai/claude-agent-sdk");
  const { guard } = await import("hookcore/claude-agent-sdk");
  writeFileSync("log", `logged in with ${PASSWORD}`);
  const line = command.startsWith("echo") ? `${command} >ran; cat log` : command;
  const model = spawn("python3", ["-B", "-c", MODEL, line], { cwd: `${ROOT}/hookcli/tests/real-agents` });
  const port = Number((await once(model.stderr, "data"))[0]);
  const env = { PATH: process.env.PATH, HOME: process.cwd(), ANTHROPIC_API_KEY: "dummy-key", ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  const canUseTool = async (_, updatedInput) => {
    run.pause();
    return answer ? { behavior: "allow", updatedInput } : { behavior: "deny", message: "Declined." };
  };
  const options = guard({ allowedTools: ["Bash"], permissionMode: "default", canUseTool, env }, host);
  try {
    for await (const message of query({ prompt: "go", options })) assert.ok(message.type !== "result" || !message.is_error);
  } finally {
    model.stdin.end();
  }
  run.told = await text(model.stdout);
  if (existsSync("ran")) run.ran.push(`echo ${readFileSync("ran", "utf8").trim()}`);
  rmSync("ran", { force: true });
}
