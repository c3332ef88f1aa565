import { ask } from "../runner.js";

/** @typedef {{tool: string, sessionID: string, callID: string, args?: object}} Call */
/** @typedef {{type: string, text?: string, resource?: {text?: string}}} Part */

/** @param {{directory: string, client?: any}} opencode */
export const Hookcli = async ({ directory, client }) => {
  /** @type {(event: string, call: Call, fields: object) => ReturnType<typeof ask>} */
  const about = async (event, { tool, sessionID, callID }, fields) => {
    const call = { session_id: sessionID, cwd: directory, tool_name: tool, tool_use_id: callID };
    const answer = await ask(event, { hookcli_script_in: "opencode", ...call, ...fields });
    if (answer.notice) client?.tui?.showToast({ body: { message: answer.notice, variant: "warning" } })?.catch(() => {});
    return answer;
  };
  return {
    /** @type {(call: Call, pending: {args: Record<string, unknown>}) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      const answer = await about("PreToolUse", call, { tool_input: args });
      if (answer.verdict) throw new Error(answer.reason);
      if (!answer.input) return;
      // A new object would be ignored.
      for (const key of Object.keys(args)) delete args[key];
      Object.assign(args, answer.input);
    },
    /** @type {(call: Call, result?: {output?: string, metadata?: {output?: string}, content?: Part[]}) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      if (!result) return;
      // An MCP tool's result is in parts.
      const textOf = (/** @type {Part} */ part) => part.text ?? part.resource?.text;
      const original = result.output ?? result.content?.flatMap((part) => textOf(part) ?? []).join("\n") ?? "";
      const answer = await about("PostToolUse", call, { tool_input: call.args ?? {}, tool_response: original });
      if (answer.output === undefined && !answer.context) return;
      const text = [answer.output ?? original, answer.context].filter(Boolean).join("\n\n");
      if (result.content) result.content = [{ type: "text", text }, ...result.content.filter((part) => !textOf(part))];
      else result.output = text;
      if (result.metadata?.output && answer.output) result.metadata.output = answer.output;
    },
  };
};
