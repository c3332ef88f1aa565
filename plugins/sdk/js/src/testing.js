// Made-up events and capabilities, to test a policy natively.
// The host parses the shell, so here a test states the commands. `hookcli policy test` covers the real thing.

import { Event } from "./event.js";
import { CapabilityError, install } from "./host.js";

/** @import { Entry, Job, Output, Prompt, Request, Scope } from "./host.js" */
/** @import { FileStatus, Loss } from "./event.js" */
/** @import { CommandOption, Operand } from "./parsed.js" */
/** @import { Word } from "./options.js" */

/** @typedef {string | Word} Text */
/** @typedef {Record<string, () => unknown>} Fake */

const HOME = "/home/dev";
export const PROJECT = `${HOME}/project`;

/**
 * A word only known at run time, such as `$NS`.
 * @type {(text: string) => Word}
 */
export const unknown = (text) => ({ text, certainty: "unknown" });

/**
 * A glob, such as `*.log`.
 * @type {(text: string) => Word}
 */
export const pattern = (text) => ({ text, certainty: "pattern" });

/** @type {(text: Text) => Word} */
const word = (text) => (typeof text === "string" ? { text, certainty: "literal" } : text);

/** @type {(values: Record<string, unknown>) => Fake} */
const resource = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, () => value]));

/** @type {(path: string) => string} */
const absolute = (path) => (path.startsWith("/") ? path : `${PROJECT}/${path}`).replace(/\/\.?(?=\/|$)/g, "");

/** @type {(word: Word) => CommandOption} */
function option({ text, certainty }) {
  const [name = "", ...value] = text.split("=");
  return { name, value: value.length > 0 ? { text: value.join("="), certainty } : undefined, depth: 0 };
}

/**
 * Its verb is its first word.
 * @param {string} text
 * @param {string} effect
 * @param {{ target?: string, reachedBy?: string[] }} [more]
 * @returns {Fake}
 */
export function fakeStatement(text, effect, more = {}) {
  const verb = text.split(" ")[0]?.toUpperCase();
  return resource({ text, verb, effect, target: undefined, reachedBy: [], command: undefined, ...more });
}

/**
 * By default each argument that starts with a dash is an option, and the others are operands.
 * @param {[Text, ...Text[]]} argv
 * @param {{ cwd?: Text, env?: Record<string, Text>, via?: string[], remote?: Text, stdin?: string, fedBy?: Fake[],
 *   codeFrom?: Fake[], usualName?: string, subcommand?: string[], options?: CommandOption[], operands?: Operand[],
 *   takesTargets?: boolean, sql?: Fake[], presumed?: boolean, reachedBy?: string[], caller?: Fake,
 *   discards?: Loss }} [more]
 * @returns {Fake}
 */
export function fakeCommand([program, ...args], { cwd = PROJECT, env = {}, remote, sql = [], ...more } = {}) {
  const words = args.map(word);
  const command = resource({
    program: word(program),
    args: words,
    cwd: word(cwd),
    env: Object.entries(env).map(([name, value]) => [name, word(value)]),
    remote: remote && word(remote),
    usualName: word(program).text,
    options: words.filter(({ text }) => text.startsWith("-")).map(option),
    operands: words.filter(({ text }) => !text.startsWith("-")).map((word) => ({ word, afterDashes: false })),
    ...{ subcommand: [], takesTargets: false, presumed: false, reachedBy: [], caller: undefined, discards: undefined },
    ...{ via: [], stdin: undefined, fedBy: [], codeFrom: [], ...more },
  });
  command.sql = () => sql.map((statement) => ({ ...statement, command: () => command }));
  return command;
}

/**
 * @param {Text} path A relative one starts at `PROJECT`.
 * @param {"read" | "write" | "delete"} access
 * @param {{ recursive?: boolean, exists?: boolean, quiet?: boolean, newText?: string, link?: string, copyOf?: string,
 *   command?: Fake, status?: FileStatus, saved?: boolean, reachedBy?: string[] }} [more]
 * @returns {Fake}
 */
export function fakeFile(path, access, more = {}) {
  const absent = { newText: undefined, link: undefined, copyOf: undefined, command: undefined };
  const state = { status: "unknown", saved: false, reachedBy: [] };
  const where = { ...word(path), text: absolute(word(path).text) };
  return resource({ path: where, access, recursive: false, exists: true, quiet: false, ...absent, ...state, ...more });
}

/**
 * @param {object} [parts]
 * @param {string} [parts.name] Default: PreToolUse.
 * @param {string} [parts.tool] Default: Bash, if there are commands.
 * @param {Fake[]} [parts.commands]
 * @param {Fake[]} [parts.files]
 * @param {Fake[]} [parts.sql] What the tool itself sends.
 * @param {Record<string, unknown>} [parts.fields] The rest of the payload, such as `tool_input` or `prompt`.
 * @param {Record<string, unknown>} [parts.facts]
 * @param {string} [parts.incomplete]
 * @param {string} [parts.agent]
 * @param {string} [parts.branch]
 * @param {string} [parts.defaultBranch]
 */
export function fakeEvent({ name = "PreToolUse", commands = [], sql = [], tool, fields, facts = {}, ...more } = {}) {
  tool ??= commands.length > 0 ? "Bash" : undefined;
  const payload = { hook_event_name: name, session_id: "test", cwd: PROJECT, tool_name: tool, ...fields };
  /** @type {(pointer: string) => unknown} */
  const at = (pointer) => {
    const [root, ...keys] = pointer.split("/").map((token) => token.replaceAll("~1", "/").replaceAll("~0", "~"));
    return root ? undefined : keys.reduce((value, key) => value?.[key], /** @type {any} */ (payload));
  };
  /** @type {(pointer: string) => string | undefined} */
  const field = (pointer) => JSON.stringify(at(pointer));
  const places = { sessionId: payload.session_id, cwd: payload.cwd, projectDir: PROJECT, homeDir: HOME };
  const defaults = { files: [], incomplete: undefined, agent: "claude", branch: "feature/x", defaultBranch: "main" };
  return new Event({
    ...resource({ name, tool, commands, ...places, ...defaults, ...more }),
    sql: () => [...sql, ...commands.flatMap((command) => command.sql?.())],
    field,
    rawField: field,
    text: (/** @type {string} */ pointer) => (typeof at(pointer) === "string" ? at(pointer) : undefined),
    fact: (/** @type {string} */ name) => JSON.stringify(facts[name]),
  });
}

/**
 * Stands in for the capabilities until it is called again. Nothing real is touched, and grants aren't checked.
 * Returns every job, request and prompt in order, the files by absolute path, and the state.
 * @param {object} [standIns]
 * @param {(job: Job) => Partial<Output>} [standIns.process]
 * @param {(request: Request) => { status?: number, headers?: Record<string, string>, body?: string }} [standIns.http]
 * @param {(prompt: Prompt) => string} [standIns.model]
 * @param {Record<string, string>} [standIns.files]
 */
export function fakeHost({ process, http, model, files: texts = {} } = {}) {
  const encode = (text = "") => new TextEncoder().encode(text);
  /** @type {(Job | Request | Prompt)[]} */
  const calls = [];
  /** @type {Map<string, Uint8Array>} */
  const files = new Map(Object.entries(texts).map(([path, text]) => [absolute(path), encode(text)]));
  /** @type {Record<Scope, Map<string, string>>} */
  const state = { session: new Map(), lasting: new Map() };

  /** @type {<Call extends Job | Request | Prompt, T>(name: string, standIn: ((call: Call) => T) | undefined, call: Call) => T} */
  const answer = (name, standIn, call) => {
    calls.push(call);
    if (standIn) return standIn(call);
    throw new CapabilityError("not-granted", `no stand-in; pass fakeHost a function as \`${name}\``);
  };
  /** @type {(path: string) => Uint8Array} */
  const content = (path) => {
    const found = files.get(absolute(path));
    if (found) return found;
    throw new CapabilityError("not-found", `there is no file ${path}`);
  };
  /** @type {(folder: string) => string[]} */
  const namesIn = (folder) => {
    const prefix = `${absolute(folder)}/`;
    const inside = [...files.keys()].filter((path) => path.startsWith(prefix));
    return [...new Set(inside.map((path) => path.slice(prefix.length).replace(/\/.*/, "")))].sort();
  };
  /** @type {(path: string) => Entry | undefined} */
  const stat = (path) => {
    const size = files.get(absolute(path))?.length;
    if (size === undefined && namesIn(path).length === 0) return undefined;
    return { name: absolute(path).replace(/.*\//, ""), isDir: size === undefined, size: size ?? 0, modifiedMs: 0 };
  };
  /** @type {(scope: Scope, key: string, value?: string) => void} */
  const set = (scope, key, value) => void (value === undefined ? state[scope].delete(key) : state[scope].set(key, value));

  install({
    remainingMs: () => 2000,
    run: (job) => ({ status: 0, stdout: "", stderr: "", truncated: false, ...answer("process", process, job) }),
    start: (request) => () => {
      const { status = 200, headers = {}, body } = answer("http", http, request);
      return { status, headers, body: encode(body) };
    },
    ask: (prompt) => answer("model", model, prompt),
    read: (path, part) => (part ? content(path).slice(part[0], part[0] + part[1]) : content(path)),
    write: (path, bytes) => void files.set(absolute(path), bytes),
    remove: (path) => void (content(path) && files.delete(absolute(path))),
    stat,
    listDir(path) {
      if (!stat(path)?.isDir) throw new CapabilityError("not-found", `there is no folder ${path}`);
      return namesIn(path).flatMap((name) => stat(`${path}/${name}`) ?? []);
    },
    get: (scope, key) => state[scope].get(key),
    set,
    swap(scope, key, expected, value) {
      const unchanged = state[scope].get(key) === expected;
      if (unchanged) set(scope, key, value);
      return unchanged;
    },
  });
  return { calls, files, state };
}
