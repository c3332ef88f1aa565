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
    constructor(raw: any);
    /**
     * `compose` and `down` for `docker -H box compose down -v`. Words not known to be one are operands.
     * @type {string[]}
     */
    subcommand: string[];
    /** @type {CommandOption[]} */
    options: CommandOption[];
    /** @type {Operand[]} */
    operands: Operand[];
    /**
     * Each operand is a job of its own, as in `make clean release`.
     * @type {boolean}
     */
    takesTargets: boolean;
    /**
     * Whether one of these options is on. The last mention counts, and `--no-NAME` or `=false` turns it off.
     * @param {...string} names
     * @returns {boolean}
     */
    has(...names: string[]): boolean;
    /**
     * Every value of these options, then every operand that may be one.
     * @param {...string} names
     * @returns {Word[]}
     */
    values(...names: string[]): Word[];
}
/**
 * One option of a command. `-rf` is two. `depth` is how many words of the subcommand come before it.
 */
export type CommandOption = {
    name: string;
    value?: Word;
    depth: number;
};
/**
 * `maybeValueOf` is the option before it, if the host doesn't know whether that takes a value.
 */
export type Operand = {
    word: Word;
    maybeValueOf?: string;
    afterDashes: boolean;
};
import type { Word } from "./options.js";
