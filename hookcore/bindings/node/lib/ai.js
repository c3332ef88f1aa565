import { Adapter, mayRun, refusal } from "./adapter.js";

/** Those of the `bash-tool` package, and Anthropic's. */
const OWN_TOOLS = { bash: { command: "command" }, readFile: { read: "path" }, writeFile: { write: "path" } };

/** @type {typeof import("./ai.d.ts").guard} */
export const guard = (tools, host, options) => {
  const adapter = new Adapter(host, options, OWN_TOOLS);
  const each = Object.entries(tools).map(([name, tool]) => [name, tool.execute ? guarded(name, tool, adapter) : tool]);
  return Object.fromEntries(each);
};

/**
 * The verdict is carried out in `execute`: an error in the SDK's callbacks for the start of a call doesn't stop it.
 * @type {(name: string, tool: any, adapter: Adapter) => object}
 */
function guarded(name, tool, adapter) {
  /** @type {(input: unknown, about: any) => AsyncGenerator<unknown>} */
  async function* outputs(input, about) {
    const call = adapter.call(name, input, { callId: about.toolCallId });
    const outcome = await adapter.verdict(call, isApproved(about));
    if (!mayRun(outcome)) throw new Error(refusal(outcome));
    try {
      const result = await tool.execute(outcome.input ?? input, about);
      for await (const output of result?.[Symbol.asyncIterator] ? result : [result]) yield await call.after(output, outcome);
    } catch (error) {
      await call.rethrow(error);
    }
  }

  /** @type {(input: unknown, about: any) => Promise<unknown>} */
  async function lastOutput(input, about) {
    let last;
    for await (last of outputs(input, about));
    return last;
  }

  return {
    ...tool,
    execute: tool.execute[Symbol.toStringTag] === "AsyncGeneratorFunction" ? outputs : lastOutput,
    /** @type {(input: unknown, about: any) => Promise<boolean>} */
    needsApproval: (input, about) => {
      const isWanted = () => (typeof tool.needsApproval === "function" ? tool.needsApproval(input, about) : tool.needsApproval);
      return adapter.needsApproval([adapter.call(name, input, { callId: about.toolCallId })], isWanted);
    },
  };
}

/**
 * Only the latest message counts, since some models use a call's id again.
 * @param {{toolCallId: string, messages?: any[]}} about
 */
function isApproved({ toolCallId, messages = [] }) {
  const parts = (/** @type {any} */ message) => (Array.isArray(message?.content) ? message.content : []);
  const answers = parts(messages.at(-1)).filter((/** @type {any} */ part) => part.type === "tool-approval-response" && part.approved);
  const requests = messages.flatMap(parts).filter((part) => part.type === "tool-approval-request" && part.toolCallId === toolCallId);
  return requests.some((request) => answers.some((/** @type {any} */ answer) => answer.approvalId === request.approvalId));
}
