// The component's exports. A thrown Error would be a bare trap, while a thrown string is the call's error.

import { useZoneOf } from "./local-time.js";

import built from "hookpolicy:entry";

import { Event } from "../src/event.js";
import { install } from "../src/host.js";
import * as sdk from "../src/index.js";
import { SettingsError } from "../src/settings.js";
import { DRAFT, placesIn } from "./lines.js";
import { sandbox } from "./sandbox.js";

if (typeof built?.evaluate !== "function") {
  throw new TypeError("the default export is not a policy; write `export default policy(…)`");
}
install(sandbox);

// The engine's own would trap without a word.
globalThis.fetch = () => {
  throw new Error("there is no `fetch` in the sandbox; use `http` from hookpolicy");
};

/**
 * A config's settings are a table. A list is a draft from `hookcli policy test`: the policy as it has been edited since.
 * @param {string} text
 * @returns {[typeof built, Record<string, unknown>]}
 */
function inForce(text) {
  const given = JSON.parse(text);
  if (!Array.isArray(given)) return [built, given];
  const [{ code, lines }, settings] = given;
  const exports = { default: built };
  drafted = lines;
  (0, eval)(`(require, exports) => { ${code}\n}\n//# sourceURL=${DRAFT}`)(() => sdk, exports);
  return [exports.default, settings];
}

/** @type {import("./lines.js").LineTable | undefined} */
let drafted;

/** @param {unknown} error */
function explain(error) {
  if (error instanceof SettingsError) return error.message;
  if (!(error instanceof Error)) return typeof error === "string" ? error : `it threw ${JSON.stringify(error)}`;
  const stack = error.stack ?? "";
  const places = drafted ? placesIn(stack, drafted, DRAFT) : placesIn(stack, JSON.parse(globalThis.hookpolicyLines));
  const hint = /^process is not defined/.test(error.message) ? "; to read a variable, use event.env(NAME) with grants.env" : "";
  const cause = error.cause === undefined ? [] : [`  caused by ${String(error.cause)}`];
  return [`${error}${hint}`, ...places.map((place) => `  at ${place}`), ...cause].join("\n");
}

/** @param {string} text */
export function describe(text) {
  try {
    const [policy, settings] = inForce(text);
    return JSON.stringify({ ...policy.manifest(settings), ...(policy !== built && { version: "draft" }) });
  } catch (error) {
    throw explain(error);
  }
}

/**
 * @param {unknown} raw
 * @param {string} text
 */
export async function evaluate(raw, text) {
  try {
    const [[policy, settings], event] = [inForce(text), new Event(raw)];
    useZoneOf(event);
    const { extra, ...decision } = await policy.evaluate(event, settings);
    return { ...decision, extra: Object.keys(extra).length > 0 ? JSON.stringify(extra) : undefined };
  } catch (error) {
    throw explain(error);
  }
}
