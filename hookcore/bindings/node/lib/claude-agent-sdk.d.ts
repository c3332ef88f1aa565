import type { Options } from "@anthropic-ai/claude-agent-sdk";
import type { Host } from "./index.js";

/** These options, with hooks that put every tool call to the host. A question goes to `canUseTool`. */
export function guard(options: Options, host: Host): Options;
