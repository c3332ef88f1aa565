import { ask } from "../runner.js";

/** @param {{on: (event: string, handler: (event: any, session: any) => Promise<object | undefined>) => void}} pi */
export default function hookcli(pi) {
  /** @type {(event: string, session: any, fields: object) => ReturnType<typeof ask>} */
  const about = async (event, session, fields) => {
    const common = { session_id: session?.sessionManager?.getSessionId(), cwd: session?.cwd ?? process.cwd() };
    const answer = await ask(event, { hookcli_script_in: "pi", ...common, unattended: !session?.hasUI, ...fields });
    if (answer.notice && session?.hasUI) session.ui.notify(answer.notice, "warning");
    return answer;
  };
  const call = (/** @type {any} */ event) => ({
    tool_name: event.toolName,
    tool_use_id: event.toolCallId,
    tool_input: event.input,
  });
  let wasKeptGoing = false;

  pi.on("tool_call", async (event, session) => {
    const { verdict, reason, input } = await about("PreToolUse", session, call(event));
    const isApproved = verdict === "ask" && session?.hasUI && (await session.ui.confirm("hookcli", reason));
    if (verdict && !isApproved) return { block: true, reason };
    if (!input) return;
    // A new object would be ignored.
    for (const key of Object.keys(event.input)) delete event.input[key];
    Object.assign(event.input, input);
  });

  pi.on("tool_result", async (event, session) => {
    /** @type {{type: string, text?: string}[]} */
    const parts = event.content;
    const original = parts.flatMap((part) => part.text ?? []).join("\n");
    const { output, context } = event.isError
      ? await about("PostToolUseFailure", session, { ...call(event), error: original })
      : await about("PostToolUse", session, { ...call(event), tool_response: original });
    if (output === undefined && !context) return;
    const text = [output ?? original, context].filter(Boolean).join("\n\n");
    return { content: [{ type: "text", text }, ...parts.filter((part) => part.type !== "text")] };
  });

  pi.on("input", async (event, session) => {
    wasKeptGoing = false;
    const { verdict, reason } = await about("UserPromptSubmit", session, { prompt: event.text });
    if (!verdict) return { action: "continue" };
    if (session?.hasUI) session.ui.notify(reason, "error");
    else console.error(reason);
    return { action: "handled" };
  });

  pi.on("agent_before_settle", async (event, session) => {
    if (event.outcome !== "completed" || event.continue) return;
    const { verdict, reason } = await about("Stop", session, { stop_hook_active: wasKeptGoing });
    wasKeptGoing = Boolean(verdict);
    const message = { type: "custom_message", customType: "hookcli", content: reason, display: true };
    return verdict ? { continue: true, entries: [...event.entries, message] } : undefined;
  });
}
