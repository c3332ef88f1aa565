// The SDK's capabilities on the generated bindings.

import * as files from "hook:policy/files@1.1.0";
import { Request } from "hook:policy/http@1.1.0";
import { Prompt } from "hook:policy/model@1.1.0";
import { Job } from "hook:policy/process@1.1.0";
import { remainingMs } from "hook:policy/runtime@1.1.0";
import * as state from "hook:policy/state@1.1.0";

import { CapabilityError } from "../src/host.js";

/**
 * The bindings throw a capability's error as the `payload` of an exception.
 * @template T
 * @param {() => T} capability
 * @returns {T}
 */
function call(capability) {
  try {
    return capability();
  } catch (error) {
    const refusal = /** @type {{ payload?: { kind: string, message: string } }} */ (error).payload;
    throw refusal ? new CapabilityError(refusal.kind, refusal.message) : error;
  }
}

/** @param {number} count */
function u64(count) {
  return BigInt(Math.max(0, Math.round(count)));
}

/** @param {files.Entry} raw */
function entry(raw) {
  return { ...raw, size: Number(raw.size), modifiedMs: Number(raw.modifiedMs) };
}

/** @type {import("../src/host.js").Host} */
export const sandbox = {
  remainingMs: () => Number(remainingMs()),

  run({ argv, cwd, stdin, lock, timeoutMs }) {
    const job = new Job(argv);
    if (cwd !== undefined) job.cwd(cwd);
    if (stdin !== undefined) job.stdin(stdin);
    if (lock !== undefined) job.lock(lock);
    if (timeoutMs !== undefined) job.timeoutMs(u64(timeoutMs));
    return call(() => job.run());
  },

  start({ method, url, headers, body, sign, timeoutMs }) {
    const request = new Request(method, url);
    for (const [name, value] of Object.entries(headers)) request.header(name, value);
    if (body !== undefined) request.body(body);
    if (sign !== undefined) request.signQuery(sign.parameter, sign.secret, sign.message);
    if (timeoutMs !== undefined) request.timeoutMs(u64(timeoutMs));
    request.start();
    return () => {
      const reply = call(() => request.send());
      return { ...reply, headers: Object.fromEntries(reply.headers.map(([name, value]) => [name.toLowerCase(), value])) };
    };
  },

  read: (path, part) => call(() => (part ? files.readPart(path, u64(part[0]), u64(part[1])) : files.read(path))),
  write: (path, content) => call(() => files.write(path, content)),
  remove: (path) => call(() => files.remove(path)),
  stat(path) {
    const raw = call(() => files.stat(path));
    return raw && entry(raw);
  },
  listDir: (path) => call(() => files.listDir(path)).map(entry),

  get: (scope, key) => call(() => state.get(scope, key)),
  set: (scope, key, value) => call(() => state.set(scope, key, value)),
  swap: (scope, key, expected, value) => call(() => state.swap(scope, key, expected, value)),

  ask({ text, system, maxTokens, timeoutMs }) {
    const prompt = new Prompt(text);
    if (system !== undefined) prompt.system(system);
    if (maxTokens !== undefined) prompt.maxTokens(maxTokens);
    if (timeoutMs !== undefined) prompt.timeoutMs(u64(timeoutMs));
    return call(() => prompt.ask());
  },
};
