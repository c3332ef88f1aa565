// Shows a call as a person reads it: a command, a file or a diff. No part of its input is left out.

import { element } from "./dom.js";

/** @typedef {import("./api.js").Request} Request */

const SHELLS = ["Bash", "Monitor", "PowerShell"];

/**
 * The tool's input, unless the text is a command or was cut short.
 * @param {Request} request
 * @returns {Record<string, unknown> | undefined}
 */
function inputOf(request) {
  if (SHELLS.includes(request.tool)) return undefined;
  try {
    const input = JSON.parse(request.text);
    // A number too large for JavaScript would be shown as another.
    return JSON.stringify(input, null, 2) === request.text && input?.constructor === Object ? input : undefined;
  } catch {
    return undefined;
  }
}

/** @type {(before: string, after: string) => HTMLElement} */
function diff(before, after) {
  const [old, next] = [before.split("\n"), after.split("\n")];
  const shorter = Math.min(old.length, next.length);
  let [start, end] = [0, 0];
  while (start < shorter && old[start] === next[start]) start++;
  while (start + end < shorter && old.at(-end - 1) === next.at(-end - 1)) end++;
  /** @type {(kind: string, sign: string, lines: string[]) => HTMLElement} */
  const part = (kind, sign, lines) => element("span", kind, lines.map((line) => `${sign} ${line}\n`).join(""));
  const block = element("pre", "diff", "");
  block.append(
    part("", " ", old.slice(0, start)),
    part("removed", "-", old.slice(start, old.length - end)),
    part("added", "+", next.slice(start, next.length - end)),
    part("", " ", old.slice(old.length - end)),
  );
  return block;
}

/** @type {(entry: [string, unknown]) => HTMLElement[]} */
const labelled = ([key, value]) => [
  element("p", "muted", key),
  element("pre", "value", typeof value === "string" && value ? value : JSON.stringify(value, null, 2)),
];

/**
 * @param {Request} request
 * @returns {HTMLElement[]}
 */
export function callParts(request) {
  const input = inputOf(request);
  if (!input) return [element("pre", "text", request.text)];
  const { old_string: before, new_string: after, ...others } = input;
  const isEdit = typeof before === "string" && typeof after === "string";
  const entries = Object.entries(isEdit ? others : input);
  entries.sort(([one], [other]) => Number(other.endsWith("path")) - Number(one.endsWith("path")));
  return [...entries.flatMap(labelled), ...(isEdit ? [diff(before, after)] : [])];
}

/**
 * Enough to know the call again.
 * @param {Request} request
 */
export function gist(request) {
  const path = inputOf(request)?.file_path;
  return typeof path === "string" ? `${request.tool} ${path}` : request.text.slice(0, 200).replace(/\s+/g, " ");
}
