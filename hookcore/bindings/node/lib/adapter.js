// What the frameworks' adapters share.

/** @import { CallOptions, GuardOptions, Host, Outcome, ToolFields } from "./index.d.ts" */

const MOST_WAITING = 1000;

/** A host, the caller's choices, and the framework's own shell and file tools. */
export class Adapter {
  /** Verdicts between the framework's question about approval and the call, so that a policy sees each call once. */
  #waiting = new Map();

  /**
   * @param {Host} host
   * @param {GuardOptions | undefined} options
   * @param {Record<string, ToolFields>} ownTools
   */
  constructor(host, options, ownTools) {
    if (typeof host?.before !== "function") throw new TypeError("A guard needs a host: `await Host.create()`.");
    this.host = host;
    this.options = options;
    this.ownTools = new Map(Object.entries(ownTools));
  }

  /** @type {(tool: string, input: any, more?: CallOptions) => Call} */
  call(tool, input, more) {
    const fields = this.ownTools.get(tool) ?? {};
    // The user may have a tool of the same name, with other fields.
    const fits = Object.entries(fields).some(([role, name]) => role !== "cwd" && input?.[String(name)]);
    return new Call(this.host, tool, input, { ...this.options, ...more, usually: fits ? fields : undefined });
  }

  /**
   * Whether the framework should pause for these calls. `isWanted` is whether the tool itself would have it.
   * @type {(calls: Call[], isWanted: () => unknown) => Promise<boolean>}
   */
  async needsApproval(calls, isWanted) {
    const outcomes = await Promise.all(calls.map((call) => call.before()));
    const has = (/** @type {string} */ verdict) => outcomes.some((outcome) => outcome.verdict === verdict);
    if (!has("deny") && (has("ask") || (await isWanted()))) return true;
    calls.forEach((call, index) => this.#waiting.set(call.key, outcomes[index]));
    for (const key of this.#waiting.keys()) {
      if (this.#waiting.size <= MOST_WAITING) break;
      this.#waiting.delete(key);
    }
    return false;
  }

  /** @type {(call: Call, approved: boolean) => Promise<Outcome>} */
  async verdict(call, approved) {
    const known = this.#waiting.get(call.key);
    this.#waiting.delete(call.key);
    return known ?? call.before(approved);
  }
}

/** One call, with all that the host is told about it. */
export class Call {
  /**
   * @param {Host} host
   * @param {string} tool
   * @param {any} input
   * @param {CallOptions} options
   */
  constructor(host, tool, input, options) {
    this.host = host;
    this.tool = tool;
    this.input = input;
    this.options = options;
  }

  get key() {
    return JSON.stringify([this.options.callId, this.tool, this.input]);
  }

  before(approved = false) {
    return this.host.before(this.tool, this.input, { ...this.options, approved });
  }

  /**
   * What the model gets. Notes go after a text; any other output keeps its shape, unless there is feedback on it.
   * @type {(output: unknown, before?: Outcome) => Promise<any>}
   */
  async after(output, before) {
    const after = await this.host.after(this.tool, before?.input ?? this.input, output, this.options);
    const [safe, feedback] = [after.output ?? output, after.verdict === "deny" && after.reason];
    if (typeof safe !== "string" && !feedback) return safe;
    const notes = [before?.context, feedback, after.context].filter(Boolean);
    return [typeof safe === "string" ? safe : JSON.stringify(safe), ...notes].join("\n\n");
  }

  /**
   * The model may be shown a tool's error, so its message is masked too.
   * @type {(error: unknown) => Promise<never>}
   */
  async rethrow(error) {
    if (!(error instanceof Error)) throw await this.after(error);
    const safe = await this.after(error.message);
    throw safe === error.message ? error : new Error(safe);
  }
}

/** @param {Outcome} outcome */
export const mayRun = ({ verdict }) => verdict === "abstain" || verdict === "allow";

/**
 * What the model is told of a call that didn't run.
 * @param {Outcome} outcome
 */
export function refusal({ verdict, reason, context }) {
  const opening = verdict === "ask" && "This call needs a person's approval, and did not get it.";
  return [opening, reason, context].filter(Boolean).join("\n");
}
