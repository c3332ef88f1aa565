import { interrupt, isCommand } from "@langchain/langgraph";
import { ToolMessage, createMiddleware } from "langchain";

import { Adapter, mayRun, refusal } from "./adapter.js";

const OWN_TOOLS = {
  shell: { command: "command" },
  bash: { command: "command" },
  execute: { command: "command" },
  read_file: { read: "file_path" },
  write_file: { write: "file_path" },
  edit_file: { write: "file_path" },
};

/** @type {typeof import("./langchain.d.ts").guard} */
export const guard = (host, options) => {
  const adapter = new Adapter(host, options, OWN_TOOLS);
  return createMiddleware({
    name: "hookcore",
    wrapToolCall: async (request, handler) => {
      const { name, args, id } = request.toolCall;
      const thread = request.runtime.configurable?.thread_id;
      const call = adapter.call(name, args, { callId: id, ...(thread ? { sessionId: `${thread}` } : { canAsk: false }) });
      const outcome = await call.before();
      const { verdict, rule, reason, input = args } = outcome;
      // On resuming, the call has been judged afresh, and `interrupt` gives the person's answer.
      const isCleared = verdict === "ask" ? interrupt({ tool: name, args: input, rule, reason }) === true : mayRun(outcome);
      if (!isCleared) return new ToolMessage({ content: refusal(outcome), tool_call_id: id ?? "", name, status: "error" });

      const rewritten = { ...request, toolCall: { ...request.toolCall, args: input } };
      const result = await Promise.resolve(handler(rewritten)).catch((error) => {
        // A pause of the tool's own travels as an error.
        if (error?.is_bubble_up) throw error;
        return call.rethrow(error);
      });
      for (const message of isCommand(result) ? Object.values(result.update ?? {}).flat(2) : [result]) {
        if (!ToolMessage.isInstance(message)) continue;
        // A checkpoint stores the arguments that the message was made with.
        message.content = message.lc_kwargs.content = await call.after(message.content, outcome);
      }
      return result;
    },
  });
};
