// A command's arguments as the host sorted them, by the program's own grammar.

/** @import { Word } from "./options.js" */

/**
 * One option of a command. `-rf` is two. `depth` is how many words of the subcommand come before it.
 * @typedef {{ name: string, value?: Word, depth: number }} CommandOption
 */

/**
 * `maybeValueOf` is the option before it, if the host doesn't know whether that takes a value.
 * @typedef {{ word: Word, maybeValueOf?: string, afterDashes: boolean }} Operand
 */

/** A command's subcommand, options and operands. */
export class Parsed {
  /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
  constructor(raw) {
    /**
     * `compose` and `down` for `docker -H box compose down -v`. Words not known to be one are operands.
     * @type {string[]}
     */
    this.subcommand = raw.subcommand();
    /** @type {CommandOption[]} */
    this.options = raw.options();
    /** @type {Operand[]} */
    this.operands = raw.operands();
    /**
     * Each operand is a job of its own, as in `make clean release`.
     * @type {boolean}
     */
    this.takesTargets = raw.takesTargets();
  }

  /**
   * Whether one of these options is on. The last mention counts, and `--no-NAME` or `=false` turns it off.
   * @param {...string} names
   * @returns {boolean}
   */
  has(...names) {
    for (const { name, value } of [...this.options].reverse()) {
      if (names.includes(name)) return !["false", "no", "off", "none", "0"].includes(value?.text ?? "");
      if (name.startsWith("--no-") && names.includes(name.replace("no-", ""))) return false;
    }
    return false;
  }

  /**
   * Every value of these options, then every operand that may be one.
   * @param {...string} names
   * @returns {Word[]}
   */
  values(...names) {
    const given = this.options.flatMap(({ name, value }) => (value && names.includes(name) ? [value] : []));
    const possible = this.operands.filter(({ maybeValueOf }) => names.includes(maybeValueOf ?? ""));
    return [...given, ...possible.map((operand) => operand.word)];
  }
}
