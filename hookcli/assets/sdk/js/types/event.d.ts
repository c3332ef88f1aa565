/** One program that would run, with wrappers and nested shells peeled off. */
export class Command {
    /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
    constructor(raw: any);
    /**
     * The program's name without its folder: `rm` for `/bin/rm`.
     * @returns {string}
     */
    get program(): string;
    /** @returns {Word} */
    get programWord(): options.Word;
    /** @returns {string[]} */
    get args(): string[];
    /** @returns {Word[]} */
    get argWords(): options.Word[];
    /** @returns {string} */
    get cwd(): string;
    /** @returns {Word} */
    get cwdWord(): options.Word;
    /**
     * Variables set for it on the command line.
     * @returns {Map<string, string>}
     */
    get env(): Map<string, string>;
    /** @returns {Map<string, Word>} */
    get envWords(): Map<string, options.Word>;
    /**
     * The wrappers it runs under, outermost first: `sudo`, `xargs`.
     * @returns {string[]}
     */
    get via(): string[];
    /**
     * The host or container, when it doesn't run here.
     * @returns {string | undefined}
     */
    get remote(): string | undefined;
    /** @returns {Word | undefined} */
    get remoteWord(): options.Word | undefined;
    /**
     * Literal standard input: a heredoc, a here-string, a piped `echo`.
     * @returns {string | undefined}
     */
    get stdin(): string | undefined;
    /**
     * The commands whose output it consumes, by pipe or substitution.
     * @returns {Command[]}
     */
    get fedBy(): Command[];
    /**
     * The commands whose output it runs as a program: `curl` for the `sh` of `curl … | sh`.
     * @returns {Command[]}
     */
    get codeFrom(): Command[];
    /**
     * The program's usual name: `pip` for `pip3.12`, `make` for `gmake`.
     * @returns {string}
     */
    get usualName(): string;
    /**
     * Its subcommand, options and operands, by the program's own grammar.
     * @returns {Parsed}
     */
    get parsed(): Parsed;
    /**
     * What it would send to a database.
     * @returns {Statement[]}
     */
    get sql(): Statement[];
    /**
     * It is the tail of an unknown program's arguments, and runs only if that program is a wrapper.
     * @returns {boolean}
     */
    get presumed(): boolean;
    /**
     * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
     * @returns {string[]}
     */
    get reachedBy(): string[];
    /**
     * The typed command that leads to it.
     * @returns {Command | undefined}
     */
    get caller(): Command | undefined;
    /**
     * What it would discard, if it is a git command of a kind that does, such as `reset --hard`.
     * @returns {Loss | undefined}
     */
    get discards(): Loss | undefined;
    /**
     * The last value of an option: `-n prod`, `-nprod`, `--namespace prod` or `--namespace=prod`.
     * @param {...string} names
     * @returns {string | undefined}
     */
    option(...names: string[]): string | undefined;
    /**
     * The same as a word. It is unknown for `-n $NS`, and also when the option isn't seen but `$FLAGS` could hold it.
     * @param {...string} names
     * @returns {Word | undefined}
     */
    optionWord(...names: string[]): options.Word | undefined;
    /**
     * Whether a flag is given, alone or in a group such as `-rf`.
     * @param {...string} names
     * @returns {boolean}
     */
    hasFlag(...names: string[]): boolean;
    /**
     * The arguments that are neither options nor values of the options in `valued`.
     * @param {...string} valued
     * @returns {string[]}
     */
    operands(...valued: string[]): string[];
    /**
     * The same as words.
     * @param {...string} valued
     * @returns {Word[]}
     */
    operandWords(...valued: string[]): options.Word[];
    #private;
}
/** One statement that would be sent to a database. Redis commands and MongoDB scripts are among them. */
export class Statement {
    /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
    constructor(raw: any);
    /** @returns {string} */
    get text(): string;
    /**
     * Its main keyword in capitals.
     * @returns {string}
     */
    get verb(): string;
    /**
     * `read`, `write`, `update-all`, `delete-all`, `drop`, `unknown` or `unreadable`.
     * @returns {string}
     */
    get effect(): string;
    /**
     * The table or other object that it changes, where it names one.
     * @returns {string | undefined}
     */
    get target(): string | undefined;
    /**
     * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
     * @returns {string[]}
     */
    get reachedBy(): string[];
    /**
     * The command that sends it; none for a tool.
     * @returns {Command | undefined}
     */
    get command(): Command | undefined;
    #private;
}
/** One path that would be touched, by any tool or command of any agent. */
export class File {
    /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
    constructor(raw: any);
    /**
     * Absolute, with `..` and symlinks resolved as far as they can be known.
     * @returns {string}
     */
    get path(): string;
    /** @returns {Word} */
    get pathWord(): options.Word;
    /** @returns {"read" | "write" | "delete"} */
    get access(): "read" | "write" | "delete";
    /** @returns {boolean} */
    get recursive(): boolean;
    /** @returns {boolean} */
    get exists(): boolean;
    /**
     * The content stays out of it: `source .env`, a `chmod`, the delete that is half of a move.
     * @returns {boolean}
     */
    get quiet(): boolean;
    /**
     * The text that would be written, where it is known.
     * @returns {string | undefined}
     */
    get newText(): string | undefined;
    /**
     * The path before symlinks were followed, where that differs from `path`.
     * @returns {string | undefined}
     */
    get link(): string | undefined;
    /**
     * For a write, the file that it would be a copy of.
     * @returns {string | undefined}
     */
    get copyOf(): string | undefined;
    /**
     * Its standing in git now. `clean` and `changed` are tracked; outside git, all is `untracked`.
     * @returns {FileStatus}
     */
    get status(): FileStatus;
    /**
     * Whether `hookcli undo` could bring back what this write or delete destroys.
     * @returns {boolean}
     */
    get saved(): boolean;
    /**
     * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
     * @returns {string[]}
     */
    get reachedBy(): string[];
    /**
     * The command that touches it; none for a file tool.
     * @returns {Command | undefined}
     */
    get command(): Command | undefined;
    #private;
}
/** What the agent is about to do, or has done, in Claude Code's shape whoever called. */
export class Event {
    /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
    constructor(raw: any);
    /**
     * Such as `PreToolUse`.
     * @returns {string}
     */
    get name(): string;
    /** @returns {string} */
    get agent(): string;
    /** @returns {string} */
    get sessionId(): string;
    /** @returns {string} */
    get cwd(): string;
    /** @returns {string} */
    get projectDir(): string;
    /** @returns {string} */
    get homeDir(): string;
    /** @returns {string | undefined} */
    get branch(): string | undefined;
    /** @returns {string | undefined} */
    get defaultBranch(): string | undefined;
    /** @returns {string | undefined} */
    get tool(): string | undefined;
    /**
     * Empty for an event that has no tool.
     * @returns {Record<string, any>}
     */
    get toolInput(): Record<string, any>;
    /** @returns {any} */
    get toolResponse(): any;
    /** @returns {string | undefined} */
    get prompt(): string | undefined;
    /**
     * Why a tool call or a turn failed.
     * @returns {string | undefined}
     */
    get error(): string | undefined;
    /** @returns {string | undefined} */
    get lastAssistantMessage(): string | undefined;
    /**
     * Whether the agent is still working only because a hook told it to.
     * @returns {boolean}
     */
    get stopHookActive(): boolean;
    /**
     * Every program that would run, seen through `sudo`, `bash -c`, pipes and quoting.
     * @returns {Command[]}
     */
    get commands(): Command[];
    /**
     * Every path that would be read, written or deleted.
     * @returns {File[]}
     */
    get files(): File[];
    /**
     * What would be sent to a database, by any command or tool.
     * @returns {Statement[]}
     */
    get sql(): Statement[];
    /**
     * Why `commands` and `files` may be missing something, such as a parse error.
     * @returns {string | undefined}
     */
    get incomplete(): string | undefined;
    /**
     * The value at a JSON Pointer such as `/tool_response/stdout`.
     * @param {string} pointer
     * @returns {any}
     */
    field(pointer: string): any;
    /**
     * The string at a JSON Pointer.
     * @param {string} pointer
     * @returns {string | undefined}
     */
    text(pointer: string): string | undefined;
    /**
     * The value at a JSON Pointer in the payload as the agent sent it.
     * @param {string} pointer
     * @returns {any}
     */
    rawField(pointer: string): any;
    /**
     * Something else that the host knows, such as `temp-dirs`.
     * @param {string} name
     * @returns {any}
     */
    fact(name: string): any;
    /**
     * An environment variable. One that isn't granted fails the policy.
     * @param {string} name
     * @returns {string | undefined}
     */
    env(name: string): string | undefined;
    #private;
}
/**
 * Work that exists nowhere else: the first 100 paths and commits, and why there may be more. All empty: nothing is lost.
 */
export type Loss = {
    files: string[];
    commits: string[];
    unknown?: string;
};
export type FileStatus = "missing" | "clean" | "changed" | "untracked" | "ignored" | "unknown";
import * as options from "./options.js";
import { Parsed } from "./parsed.js";
