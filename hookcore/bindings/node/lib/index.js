import { createRequire } from "node:module";

/** @import { CallOptions, HostOptions, Outcome } from "./index.d.ts" */

const native = createRequire(import.meta.url)(`../hookcore.${process.platform}-${process.arch}.node`);

export class Host {
  #native;

  /** @param {{judge(call: string, after: boolean): Promise<string>}} created */
  constructor(created) {
    if (!created?.judge) throw new TypeError("Use `await Host.create(options)`.");
    this.#native = created;
  }

  /** @param {HostOptions} options */
  static async create(options = {}) {
    return new Host(await native.create(JSON.stringify(options)));
  }

  /** @type {(tool: string, input: unknown, options?: CallOptions) => Promise<Outcome>} */
  before(tool, input, options) {
    return this.#judge({ ...options, tool, input }, false);
  }

  /** @type {(tool: string, input: unknown, output: unknown, options?: CallOptions) => Promise<Outcome>} */
  after(tool, input, output, options) {
    return this.#judge({ ...options, tool, input, output }, true);
  }

  /** @type {(call: object, after: boolean) => Promise<Outcome>} */
  async #judge(call, after) {
    let answer;
    try {
      answer = await this.#native.judge(JSON.stringify(call), after);
    } catch (error) {
      answer = native.refusal(error instanceof Error ? error.message.split("\n")[0] : "it is not JSON", after);
    }
    return { failures: [], ...JSON.parse(answer) };
  }
}
