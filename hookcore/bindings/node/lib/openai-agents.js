// The SDK asks whether a call needs approval before it runs any guardrail, and no guardrail can change a call.
// So a call is judged when approval is considered, and that verdict is carried out as the tool is invoked.
import { Adapter, mayRun, refusal } from "./adapter.js";

const OWN_TOOLS = {
  exec_command: { command: "cmd", cwd: "workdir" },
  write_stdin: { command: "chars" },
  view_image: { read: "path" },
};
/** @type {Record<string, string>} */
const PATCH_HEADS = { create_file: "Add File", update_file: "Update File", delete_file: "Delete File" };

/** @type {typeof import("./openai-agents.d.ts").guard} */
export const guard = (agent, host, options) => guardAgent(agent, new Adapter(host, options, OWN_TOOLS), new Set());

/** @type {(agent: any, adapter: Adapter, seen: Set<unknown>) => any} */
function guardAgent(agent, adapter, seen) {
  if (!agent?.getAllTools || seen.has(agent)) return agent;
  seen.add(agent);
  const { getAllTools, clone } = agent;
  // MCP's tools appear only as it runs. These aren't enumerable, so that a clone doesn't copy them.
  const methods = {
    /** @param {unknown[]} args */
    async getAllTools(...args) {
      return (await getAllTools.apply(this, args)).map((/** @type {any} */ tool) => guarded(tool, adapter));
    },
    /** @param {unknown} config */
    clone(config) {
      return guardAgent(clone.call(this, config), adapter, seen);
    },
  };
  for (const [name, value] of Object.entries(methods)) Object.defineProperty(agent, name, { value, writable: true, configurable: true });
  for (const other of agent.handoffs) guardAgent(other.agent ?? other, adapter, seen);
  return agent;
}

/**
 * A guarded copy. Tools that run at OpenAI are left as they are.
 * @type {(tool: any, adapter: Adapter) => any}
 */
function guarded(tool, adapter) {
  const wrap = { function: functionTool, shell: tool.shell && shellTool, apply_patch: patchTool }[/** @type {"function"} */ (tool.type)];
  if (!wrap) return tool;
  const { callsOf, ...replaced } = wrap(tool, adapter);
  /** @type {(context: unknown, input: unknown, callId?: string) => Promise<boolean>} */
  const needsApproval = (context, input, callId) =>
    adapter.needsApproval(callsOf(input, callId), () => tool.needsApproval(context, input, callId));
  // The SDK marks its tools with hidden properties.
  return Object.assign(Object.create(Object.getPrototypeOf(tool), Object.getOwnPropertyDescriptors(tool)), replaced, { needsApproval });
}

/** @typedef {(tool: any, adapter: Adapter) => {callsOf: (input: any, callId?: string) => import("./adapter.js").Call[]}} Wrapper */

/** @type {Wrapper} */
function functionTool(tool, adapter) {
  const callOf = (/** @type {unknown} */ input, /** @type {string=} */ callId) => adapter.call(tool.name, input, { callId });
  /** @type {(context: any, text: string, details: any) => Promise<unknown>} */
  const invoke = async (context, text, details) => {
    const { callId, name = tool.name } = details?.toolCall ?? {};
    const call = callOf(parsed(text), callId);
    const outcome = await adapter.verdict(call, context.isToolApproved({ toolName: name, callId }) === true);
    if (!mayRun(outcome)) return refusal(outcome);
    return call.after(await tool.invoke(context, outcome.input ? JSON.stringify(outcome.input) : text, details), outcome);
  };
  return Object.assign({ callsOf: (/** @type {unknown} */ input, /** @type {string=} */ id) => [callOf(input, id)] }, { invoke });
}

/**
 * A shell and an editor aren't told the call's id. The SDK reaches them only once a question has been answered with yes.
 * @type {Wrapper}
 */
function shellTool(tool, adapter) {
  /** @type {(action: {commands: string[]}) => import("./adapter.js").Call[]} */
  const callsOf = (action) => action.commands.map((command) => adapter.call("Bash", { command }));
  const run = async (/** @type {any} */ action) => {
    const outcomes = await Promise.all(callsOf(action).map((call) => adapter.verdict(call, true)));
    const stderr = outcomes.filter((outcome) => !mayRun(outcome)).map(refusal).join("\n");
    if (!outcomes.every(mayRun)) return { output: [{ stdout: "", stderr, outcome: { type: "exit", exitCode: 126 } }] };
    const commands = outcomes.map((outcome, index) => outcome.input?.command ?? action.commands[index]);
    const whole = adapter.call("Bash", { command: commands.join("\n") });
    const result = await tool.shell.run({ ...action, commands });
    for (const part of result.output) [part.stdout, part.stderr] = [await whole.after(part.stdout), await whole.after(part.stderr)];
    return result;
  };
  return Object.assign({ callsOf }, { shell: { run } });
}

/** @type {Wrapper} */
function patchTool(tool, adapter) {
  const callOf = (/** @type {any} */ { type, path, moveTo, diff = "" }) => {
    const section = `*** ${PATCH_HEADS[type]}: ${path}\n${moveTo ? `*** Move to: ${moveTo}\n` : ""}${diff}`;
    return adapter.call("ApplyPatch", { patch: `*** Begin Patch\n${section}\n*** End Patch` });
  };
  /** @type {(method: string) => [string, (operation: unknown, context: unknown) => Promise<unknown>]} */
  const edit = (method) => [
    method,
    async (operation, context) => {
      const outcome = await adapter.verdict(callOf(operation), true);
      if (mayRun(outcome) && !outcome.input) return tool.editor[method](operation, context);
      return { status: "failed", output: refusal(outcome) || "A policy would change this patch, so it didn't run." };
    },
  ];
  const editor = Object.fromEntries(["createFile", "updateFile", "deleteFile"].map(edit));
  return Object.assign({ callsOf: (/** @type {unknown} */ operation) => [callOf(operation)] }, { editor });
}

/**
 * The tool will refuse what isn't JSON, but it is judged all the same.
 * @param {string} text
 */
function parsed(text) {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
