// The event, and what its tool call would do. Each part is fetched from the host when it is read.
// Arguments and paths are plain strings, so `===` works. The `…Word` twin of each says how certain it is.

import * as options from "./options.js";
import { Parsed } from "./parsed.js";

/** @import { Word } from "./options.js" */

/**
 * Work that exists nowhere else: the first 100 paths and commits, and why there may be more. All empty: nothing is lost.
 * @typedef {{ files: string[], commits: string[], unknown?: string }} Loss
 */

/** @typedef {"missing" | "clean" | "changed" | "untracked" | "ignored" | "unknown"} FileStatus */

/**
 * @param {string | undefined} json
 * @returns {any}
 */
function parsed(json) {
  return json === undefined ? undefined : JSON.parse(json);
}

/** @param {unknown[]} resources */
function commandsOf(resources) {
  return resources.map((raw) => new Command(raw));
}

/** One program that would run, with wrappers and nested shells peeled off. */
export class Command {
  #raw;
  /** @type {Word[] | undefined} */
  #args;
  /** @type {Parsed | undefined} */
  #parsed;

  /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
  constructor(raw) {
    this.#raw = raw;
  }

  /**
   * The program's name without its folder: `rm` for `/bin/rm`.
   * @returns {string}
   */
  get program() {
    return this.programWord.text;
  }

  /** @returns {Word} */
  get programWord() {
    return this.#raw.program();
  }

  /** @returns {string[]} */
  get args() {
    return this.argWords.map((word) => word.text);
  }

  /** @returns {Word[]} */
  get argWords() {
    return (this.#args ??= /** @type {Word[]} */ (this.#raw.args()));
  }

  /** @returns {string} */
  get cwd() {
    return this.cwdWord.text;
  }

  /** @returns {Word} */
  get cwdWord() {
    return this.#raw.cwd();
  }

  /**
   * Variables set for it on the command line.
   * @returns {Map<string, string>}
   */
  get env() {
    return new Map([...this.envWords].map(([name, word]) => [name, word.text]));
  }

  /** @returns {Map<string, Word>} */
  get envWords() {
    return new Map(this.#raw.env());
  }

  /**
   * The wrappers it runs under, outermost first: `sudo`, `xargs`.
   * @returns {string[]}
   */
  get via() {
    return this.#raw.via();
  }

  /**
   * The host or container, when it doesn't run here.
   * @returns {string | undefined}
   */
  get remote() {
    return this.remoteWord?.text;
  }

  /** @returns {Word | undefined} */
  get remoteWord() {
    return this.#raw.remote();
  }

  /**
   * Literal standard input: a heredoc, a here-string, a piped `echo`.
   * @returns {string | undefined}
   */
  get stdin() {
    return this.#raw.stdin();
  }

  /**
   * The commands whose output it consumes, by pipe or substitution.
   * @returns {Command[]}
   */
  get fedBy() {
    return commandsOf(this.#raw.fedBy());
  }

  /**
   * The commands whose output it runs as a program: `curl` for the `sh` of `curl … | sh`.
   * @returns {Command[]}
   */
  get codeFrom() {
    return commandsOf(this.#raw.codeFrom());
  }

  /**
   * The program's usual name: `pip` for `pip3.12`, `make` for `gmake`.
   * @returns {string}
   */
  get usualName() {
    return this.#raw.usualName();
  }

  /**
   * Its subcommand, options and operands, by the program's own grammar.
   * @returns {Parsed}
   */
  get parsed() {
    return (this.#parsed ??= new Parsed(this.#raw));
  }

  /**
   * What it would send to a database.
   * @returns {Statement[]}
   */
  get sql() {
    return Array.from(this.#raw.sql(), (raw) => new Statement(raw));
  }

  /**
   * It is the tail of an unknown program's arguments, and runs only if that program is a wrapper.
   * @returns {boolean}
   */
  get presumed() {
    return this.#raw.presumed();
  }

  /**
   * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
   * @returns {string[]}
   */
  get reachedBy() {
    return this.#raw.reachedBy();
  }

  /**
   * The typed command that leads to it.
   * @returns {Command | undefined}
   */
  get caller() {
    const raw = this.#raw.caller();
    return raw && new Command(raw);
  }

  /**
   * What it would discard, if it is a git command of a kind that does, such as `reset --hard`.
   * @returns {Loss | undefined}
   */
  get discards() {
    return this.#raw.discards();
  }

  /**
   * The last value of an option: `-n prod`, `-nprod`, `--namespace prod` or `--namespace=prod`.
   * @param {...string} names
   * @returns {string | undefined}
   */
  option(...names) {
    return this.optionWord(...names)?.text;
  }

  /**
   * The same as a word. It is unknown for `-n $NS`, and also when the option isn't seen but `$FLAGS` could hold it.
   * @param {...string} names
   * @returns {Word | undefined}
   */
  optionWord(...names) {
    return options.option(this.argWords, names);
  }

  /**
   * Whether a flag is given, alone or in a group such as `-rf`.
   * @param {...string} names
   * @returns {boolean}
   */
  hasFlag(...names) {
    return options.hasFlag(this.args, names);
  }

  /**
   * The arguments that are neither options nor values of the options in `valued`.
   * @param {...string} valued
   * @returns {string[]}
   */
  operands(...valued) {
    return this.operandWords(...valued).map((word) => word.text);
  }

  /**
   * The same as words.
   * @param {...string} valued
   * @returns {Word[]}
   */
  operandWords(...valued) {
    return options.operands(this.argWords, valued);
  }
}

/** One statement that would be sent to a database. Redis commands and MongoDB scripts are among them. */
export class Statement {
  #raw;

  /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
  constructor(raw) {
    this.#raw = raw;
  }

  /** @returns {string} */
  get text() {
    return this.#raw.text();
  }

  /**
   * Its main keyword in capitals.
   * @returns {string}
   */
  get verb() {
    return this.#raw.verb();
  }

  /**
   * `read`, `write`, `update-all`, `delete-all`, `drop`, `unknown` or `unreadable`.
   * @returns {string}
   */
  get effect() {
    return this.#raw.effect();
  }

  /**
   * The table or other object that it changes, where it names one.
   * @returns {string | undefined}
   */
  get target() {
    return this.#raw.target();
  }

  /**
   * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
   * @returns {string[]}
   */
  get reachedBy() {
    return this.#raw.reachedBy();
  }

  /**
   * The command that sends it; none for a tool.
   * @returns {Command | undefined}
   */
  get command() {
    const raw = this.#raw.command();
    return raw && new Command(raw);
  }
}

/** One path that would be touched, by any tool or command of any agent. */
export class File {
  #raw;

  /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
  constructor(raw) {
    this.#raw = raw;
  }

  /**
   * Absolute, with `..` and symlinks resolved as far as they can be known.
   * @returns {string}
   */
  get path() {
    return this.pathWord.text;
  }

  /** @returns {Word} */
  get pathWord() {
    return this.#raw.path();
  }

  /** @returns {"read" | "write" | "delete"} */
  get access() {
    return this.#raw.access();
  }

  /** @returns {boolean} */
  get recursive() {
    return this.#raw.recursive();
  }

  /** @returns {boolean} */
  get exists() {
    return this.#raw.exists();
  }

  /**
   * The content stays out of it: `source .env`, a `chmod`, the delete that is half of a move.
   * @returns {boolean}
   */
  get quiet() {
    return this.#raw.quiet();
  }

  /**
   * The text that would be written, where it is known.
   * @returns {string | undefined}
   */
  get newText() {
    return this.#raw.newText();
  }

  /**
   * The path before symlinks were followed, where that differs from `path`.
   * @returns {string | undefined}
   */
  get link() {
    return this.#raw.link();
  }

  /**
   * For a write, the file that it would be a copy of.
   * @returns {string | undefined}
   */
  get copyOf() {
    return this.#raw.copyOf();
  }

  /**
   * Its standing in git now. `clean` and `changed` are tracked; outside git, all is `untracked`.
   * @returns {FileStatus}
   */
  get status() {
    return this.#raw.status();
  }

  /**
   * Whether `hookcli undo` could bring back what this write or delete destroys.
   * @returns {boolean}
   */
  get saved() {
    return this.#raw.saved();
  }

  /**
   * The scripts, targets and aliases that lead to it, outermost first. Empty for what was typed.
   * @returns {string[]}
   */
  get reachedBy() {
    return this.#raw.reachedBy();
  }

  /**
   * The command that touches it; none for a file tool.
   * @returns {Command | undefined}
   */
  get command() {
    const raw = this.#raw.command();
    return raw && new Command(raw);
  }
}

/** What the agent is about to do, or has done, in Claude Code's shape whoever called. */
export class Event {
  #raw;
  /** @type {Command[] | undefined} */
  #commands;
  /** @type {File[] | undefined} */
  #files;

  /** @param {any} raw The host's resource. In a test, use `hookpolicy/testing`. */
  constructor(raw) {
    this.#raw = raw;
  }

  /**
   * Such as `PreToolUse`.
   * @returns {string}
   */
  get name() {
    return this.#raw.name();
  }

  /** @returns {string} */
  get agent() {
    return this.#raw.agent();
  }

  /** @returns {string} */
  get sessionId() {
    return this.#raw.sessionId();
  }

  /** @returns {string} */
  get cwd() {
    return this.#raw.cwd();
  }

  /** @returns {string} */
  get projectDir() {
    return this.#raw.projectDir();
  }

  /** @returns {string} */
  get homeDir() {
    return this.#raw.homeDir();
  }

  /** @returns {string | undefined} */
  get branch() {
    return this.#raw.branch();
  }

  /** @returns {string | undefined} */
  get defaultBranch() {
    return this.#raw.defaultBranch();
  }

  /** @returns {string | undefined} */
  get tool() {
    return this.#raw.tool();
  }

  /**
   * Empty for an event that has no tool.
   * @returns {Record<string, any>}
   */
  get toolInput() {
    return this.field("/tool_input") ?? {};
  }

  /** @returns {any} */
  get toolResponse() {
    return this.field("/tool_response");
  }

  /** @returns {string | undefined} */
  get prompt() {
    return this.text("/prompt");
  }

  /**
   * Why a tool call or a turn failed.
   * @returns {string | undefined}
   */
  get error() {
    return this.text("/error");
  }

  /** @returns {string | undefined} */
  get lastAssistantMessage() {
    return this.text("/last_assistant_message");
  }

  /**
   * Whether the agent is still working only because a hook told it to.
   * @returns {boolean}
   */
  get stopHookActive() {
    return this.field("/stop_hook_active") === true;
  }

  /**
   * Every program that would run, seen through `sudo`, `bash -c`, pipes and quoting.
   * @returns {Command[]}
   */
  get commands() {
    return (this.#commands ??= commandsOf(this.#raw.commands()));
  }

  /**
   * Every path that would be read, written or deleted.
   * @returns {File[]}
   */
  get files() {
    return (this.#files ??= Array.from(this.#raw.files(), (raw) => new File(raw)));
  }

  /**
   * What would be sent to a database, by any command or tool.
   * @returns {Statement[]}
   */
  get sql() {
    return Array.from(this.#raw.sql(), (raw) => new Statement(raw));
  }

  /**
   * Why `commands` and `files` may be missing something, such as a parse error.
   * @returns {string | undefined}
   */
  get incomplete() {
    return this.#raw.incomplete();
  }

  /**
   * The value at a JSON Pointer such as `/tool_response/stdout`.
   * @param {string} pointer
   * @returns {any}
   */
  field(pointer) {
    return parsed(this.#raw.field(pointer));
  }

  /**
   * The string at a JSON Pointer.
   * @param {string} pointer
   * @returns {string | undefined}
   */
  text(pointer) {
    return this.#raw.text(pointer);
  }

  /**
   * The value at a JSON Pointer in the payload as the agent sent it.
   * @param {string} pointer
   * @returns {any}
   */
  rawField(pointer) {
    return parsed(this.#raw.rawField(pointer));
  }

  /**
   * Something else that the host knows, such as `temp-dirs`.
   * @param {string} name
   * @returns {any}
   */
  fact(name) {
    return parsed(this.#raw.fact(name));
  }

  /**
   * An environment variable. One that isn't granted fails the policy.
   * @param {string} name
   * @returns {string | undefined}
   */
  env(name) {
    return this.fact(`env:${name}`);
  }
}
