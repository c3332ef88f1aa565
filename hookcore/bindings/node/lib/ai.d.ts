import type { ToolSet } from "ai";
import type { GuardOptions, Host } from "./index.js";

/**
 * These tools, with every call put to the host. A question is a `tool-approval-request`, and a denial the tool's error.
 * A tool with no `execute` runs elsewhere, and is left as it is.
 */
export function guard<Tools extends ToolSet>(tools: Tools, host: Host, options?: GuardOptions): Tools;
