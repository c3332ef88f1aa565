// What no longer waits: settled requests, and the log's recent decisions.

import { callParts, gist } from "./call.js";
import { clock, copyOf, fill, find } from "./dom.js";

/** @typedef {import("./api.js").Request} Request */
/** @typedef {import("./api.js").LogRecord} LogRecord */

const MOST_SETTLED = 10;

/** @type {Record<string, [words: string, tone?: "yes" | "no"]>} By a record's verdict, or else its event. */
const OUTCOMES = {
  abstain: ["Passed"],
  allow: ["Allowed", "yes"],
  ask: ["Asked"],
  defer: ["Held"],
  deny: ["Denied", "no"],
  approve: ["Approved", "yes"],
  unallow: ["Exception removed"],
  pause: ["Paused"],
  unpause: ["Pause ended"],
};

/** Rows by request id and state, so that one which is open or selected stays so. */
let settledRows = /** @type {Map<string, HTMLElement>} */ (new Map());

/** @type {(row: HTMLElement, words: string, tone?: string) => void} */
function setOutcome(row, words, tone) {
  fill(row, ".outcome", words);
  find(".outcome", row).dataset.outcome = tone ?? "";
}

/** @type {(request: Request, withdraw: (request: Request) => void) => HTMLElement} */
function settledRow(request, withdraw) {
  const { state, by, note, resume } = request;
  const row = copyOf("#settled-request");
  if (state === "expired") setOutcome(row, by ? `Approved by ${by}, but expired` : "Expired");
  else if (state === "denied") setOutcome(row, `Denied by ${by}`, "no");
  else setOutcome(row, `Approved by ${by}${state === "used" ? ", and used" : ""}`, "yes");
  fill(row, ".gist", gist(request));
  fill(row, ".tool", request.tool);
  fill(row, ".cwd", request.cwd);
  fill(row, ".reason", request.reason);
  find(".call", row).append(...callParts(request));
  const next = resume ? "To carry on:" : state === "approved" ? "Have the agent try again." : "";
  fill(row, ".next", [note && `“${note}”`, state !== "used" && next].filter(Boolean).join(" "));
  fill(row, ".resume", state === "used" ? "" : resume);
  find(".deny", row).hidden = state !== "approved";
  find(".deny", row).onclick = () => withdraw(request);
  return row;
}

/** @type {(requests: Request[], withdraw: (request: Request) => void) => void} */
export function showSettled(requests, withdraw) {
  // Most blocks are simply right, and expire with nobody having looked at them.
  const settled = requests.filter(({ state, kind, by }) => state !== "pending" && (kind === "held" || by));
  /** @param {Request} request */
  const awaitsResume = ({ state }) => Number(state === "approved" || state === "denied");
  settled.sort((one, other) => awaitsResume(other) - awaitsResume(one) || other.expires.localeCompare(one.expires));
  const shown = settled.slice(0, MOST_SETTLED);
  /** @param {Request} request */
  const key = ({ id, state }) => `${id} ${state}`;
  if (shown.map(key).join() === [...settledRows.keys()].join()) return;
  settledRows = new Map(shown.map((it) => [key(it), settledRows.get(key(it)) ?? settledRow(it, withdraw)]));
  find("#settled").replaceChildren(...settledRows.values());
  find("#past").hidden = !shown.length;
}

/** @param {LogRecord[]} records One call's, newest first. */
function decisionRow(records) {
  // A ruling that was logged and then did not take effect is followed by a `void`.
  const voided = new Set(records.filter(({ event }) => event === "void").map(({ summary }) => summary));
  const real = records.filter(({ id, event }) => event !== "void" && event !== "spend" && !voided.has(id));
  const latest = real[0];
  if (!latest) return [];
  const policies = real.find((record) => record.policies)?.policies ?? [];
  const objections = policies.filter(({ failure, verdict }) => failure || (verdict ?? "abstain") !== "abstain");
  const rules = objections.map(({ rule, policy, mode }) => (rule ?? policy) + (mode === "enforce" ? "" : ` (${mode})`));
  const ruling = real.find((record) => !record.verdict);
  const reasons = [...objections.map(({ failure, reason }) => failure ?? reason), ruling?.reason && `“${ruling.reason}”`];
  const row = copyOf("#decision");
  const [words, tone] = OUTCOMES[latest.verdict ?? latest.event] ?? [latest.event];
  setOutcome(row, words, tone);
  fill(row, ".about", [latest.tool, ...rules, latest.by && `by ${latest.by}`, clock(latest.time)].filter(Boolean).join(" · "));
  fill(row, ".text", (real.find((record) => record.verdict) ?? latest).summary);
  fill(row, ".reason", reasons.filter(Boolean).join("\n") || latest.reason);
  return [row];
}

/** @param {LogRecord[]} records Newest first. A call that was held, approved and run has three. */
export function showDecisions(records) {
  /** @type {Map<string, LogRecord[]>} */
  const calls = new Map();
  for (const record of records) {
    const call = record.approval?.id ?? record.id;
    calls.set(call, [...(calls.get(call) ?? []), record]);
  }
  find("#decisions").replaceChildren(...[...calls.values()].flatMap(decisionRow));
  find("#no-decisions").hidden = records.length > 0;
}
