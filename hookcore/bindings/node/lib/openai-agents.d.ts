import type { Agent } from "@openai/agents";
import type { GuardOptions, Host } from "./index.js";

/**
 * Puts the agent's tool calls to the host, MCP's too, and returns it. A question is an interruption of the run.
 *
 * Its clones and the agents in its `handoffs` are guarded too. Guard one yourself that is used `asTool`.
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- the SDK's own way to say "any agent"
export function guard<Guarded extends Agent<any, any>>(agent: Guarded, host: Host, options?: GuardOptions): Guarded;
