import type { AgentMiddleware } from "langchain";
import type { GuardOptions, Host } from "./index.js";

/**
 * Middleware that puts every tool call to the host. List it last, so that no other changes a call after it.
 *
 * A question is an `interrupt` that holds `tool`, `args`, `rule` and `reason`. `new Command({ resume: true })` approves,
 * and any other answer declines. Without a `thread_id` nothing could be resumed, so a question is a denial.
 */
export function guard(host: Host, options?: GuardOptions): AgentMiddleware;
