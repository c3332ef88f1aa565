/**
 * Its verb is its first word.
 * @param {string} text
 * @param {string} effect
 * @param {{ target?: string, reachedBy?: string[] }} [more]
 * @returns {Fake}
 */
export function fakeStatement(text: string, effect: string, more?: {
    target?: string;
    reachedBy?: string[];
}): Fake;
/**
 * By default each argument that starts with a dash is an option, and the others are operands.
 * @param {[Text, ...Text[]]} argv
 * @param {{ cwd?: Text, env?: Record<string, Text>, via?: string[], remote?: Text, stdin?: string, fedBy?: Fake[],
 *   codeFrom?: Fake[], usualName?: string, subcommand?: string[], options?: CommandOption[], operands?: Operand[],
 *   takesTargets?: boolean, sql?: Fake[], presumed?: boolean, reachedBy?: string[], caller?: Fake,
 *   discards?: Loss }} [more]
 * @returns {Fake}
 */
export function fakeCommand([program, ...args]: [Text, ...Text[]], { cwd, env, remote, sql, ...more }?: {
    cwd?: Text;
    env?: Record<string, Text>;
    via?: string[];
    remote?: Text;
    stdin?: string;
    fedBy?: Fake[];
    codeFrom?: Fake[];
    usualName?: string;
    subcommand?: string[];
    options?: CommandOption[];
    operands?: Operand[];
    takesTargets?: boolean;
    sql?: Fake[];
    presumed?: boolean;
    reachedBy?: string[];
    caller?: Fake;
    discards?: Loss;
}): Fake;
/**
 * @param {Text} path A relative one starts at `PROJECT`.
 * @param {"read" | "write" | "delete"} access
 * @param {{ recursive?: boolean, exists?: boolean, quiet?: boolean, newText?: string, link?: string, copyOf?: string,
 *   command?: Fake, status?: FileStatus, saved?: boolean, reachedBy?: string[] }} [more]
 * @returns {Fake}
 */
export function fakeFile(path: Text, access: "read" | "write" | "delete", more?: {
    recursive?: boolean;
    exists?: boolean;
    quiet?: boolean;
    newText?: string;
    link?: string;
    copyOf?: string;
    command?: Fake;
    status?: FileStatus;
    saved?: boolean;
    reachedBy?: string[];
}): Fake;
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
export function fakeEvent({ name, commands, sql, tool, fields, facts, ...more }?: {
    name?: string | undefined;
    tool?: string | undefined;
    commands?: Fake[] | undefined;
    files?: Fake[] | undefined;
    sql?: Fake[] | undefined;
    fields?: Record<string, unknown> | undefined;
    facts?: Record<string, unknown> | undefined;
    incomplete?: string | undefined;
    agent?: string | undefined;
    branch?: string | undefined;
    defaultBranch?: string | undefined;
}): Event;
/**
 * Stands in for the capabilities until it is called again. Nothing real is touched, and grants aren't checked.
 * Returns every job, request and prompt in order, the files by absolute path, and the state.
 * @param {object} [standIns]
 * @param {(job: Job) => Partial<Output>} [standIns.process]
 * @param {(request: Request) => { status?: number, headers?: Record<string, string>, body?: string }} [standIns.http]
 * @param {(prompt: Prompt) => string} [standIns.model]
 * @param {Record<string, string>} [standIns.files]
 */
export function fakeHost({ process, http, model, files: texts }?: {
    process?: ((job: Job) => Partial<Output>) | undefined;
    http?: ((request: Request) => {
        status?: number;
        headers?: Record<string, string>;
        body?: string;
    }) | undefined;
    model?: ((prompt: Prompt) => string) | undefined;
    files?: Record<string, string> | undefined;
}): {
    calls: (Job | Request | Prompt)[];
    files: Map<string, Uint8Array<ArrayBufferLike>>;
    state: Record<Scope, Map<string, string>>;
};
export const PROJECT: "/home/dev/project";
/**
 * A word only known at run time, such as `$NS`.
 * @type {(text: string) => Word}
 */
export const unknown: (text: string) => Word;
/**
 * A glob, such as `*.log`.
 * @type {(text: string) => Word}
 */
export const pattern: (text: string) => Word;
export type Text = string | Word;
export type Fake = Record<string, () => unknown>;
import type { CommandOption } from "./parsed.js";
import type { Operand } from "./parsed.js";
import type { Loss } from "./event.js";
import type { FileStatus } from "./event.js";
import { Event } from "./event.js";
import type { Job } from "./host.js";
import type { Output } from "./host.js";
import type { Request } from "./host.js";
import type { Prompt } from "./host.js";
import type { Scope } from "./host.js";
import type { Word } from "./options.js";
