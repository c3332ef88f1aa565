/** @type {typeof import("./claude-agent-sdk.d.ts").guard} */
export const guard = (options, host) => {
  const about = (/** @type {any} */ event) => ({ cwd: event.cwd, sessionId: event.session_id, callId: event.tool_use_id });

  /** @type {(event: any) => Promise<any>} */
  const before = async (event) => {
    const { verdict, reason, input, context, notice } = await host.before(event.tool_name, event.tool_input, about(event));
    const decision = verdict === "abstain" ? {} : { permissionDecision: verdict, permissionDecisionReason: reason };
    const specific = { hookEventName: "PreToolUse", ...decision, updatedInput: input, additionalContext: context };
    return { hookSpecificOutput: specific, systemMessage: notice };
  };

  /** @type {(event: any) => Promise<any>} */
  const after = async (event) => {
    const outcome = await host.after(event.tool_name, event.tool_input, event.tool_response, about(event));
    const feedback = outcome.verdict === "deny" ? { decision: "block", reason: outcome.reason } : {};
    const specific = { hookEventName: "PostToolUse", updatedToolOutput: outcome.output, additionalContext: outcome.context };
    return { ...feedback, hookSpecificOutput: specific, systemMessage: outcome.notice };
  };

  const { PreToolUse = [], PostToolUse = [] } = options.hooks ?? {};
  return {
    ...options,
    hooks: {
      ...options.hooks,
      // Otherwise the tool runs when a hook throws or times out.
      PreToolUse: [...PreToolUse, { hooks: [before], timeout: 600, onFailure: "block" }],
      PostToolUse: [...PostToolUse, { hooks: [after], timeout: 1800 }],
    },
  };
};
