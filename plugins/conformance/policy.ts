// The conformance policy in TypeScript: see README.md.

import { abstain, allow, ask, CapabilityError, context, defer, deny, policy, rewrite } from "hookpolicy";
import { files, http, model, process, runtime, state } from "hookpolicy";
import type { Command, Event, File, Word } from "hookpolicy";

import { engine } from "./engine.ts";

interface Probe {
  op: string;
  args: string[];
  cwd?: string;
  stdin?: string;
  lock?: string;
  sign?: string;
  timeout?: string;
}

export default policy(
  {
    name: "conformance",
    version: "1.2.3",
    on: { PreToolUse: "Bash|Write", UserPromptSubmit: null, PermissionDenied: null },
    settings: { greeting: "hello" },
    grants: {
      process: [["sh", "-c"]],
      http: ["127.0.0.1"],
      secrets: { TOKEN: ["127.0.0.1"] },
      files: { read: ["{project}/docs"], write: ["{project}/out"] },
      state: true,
      model: true,
    },
    limits: { timeout: "30s" },
  },
  async (event, settings) => {
    const probe: Probe = event.field("/probe");
    const [first = "", rule, told] = probe.args;
    switch (probe.op) {
      case "abstain":
        return;
      case "allow":
        return allow();
      case "ask":
      case "defer":
      case "deny":
        return { ask, defer, deny }[probe.op](first, { rule, context: told });
      case "rewrite":
        return rewrite({ command: first });
      case "notice":
        return abstain({ userMessage: first });
      case "retry":
        return abstain({ retry: true });
      case "extra":
        return abstain({ extra: { [first]: true } });
      case "greeting":
        return context(settings.greeting);
      case "crash":
        throw new Error("the author's message");
      case "uncaught":
        return context(files.readText(first));
    }
    try {
      return context(shown(await observe(event, probe)));
    } catch (error) {
      if (error instanceof CapabilityError) return context(`${error.kind}: ${error.message}`);
      throw error;
    }
  },
);

function observe(event: Event, { op, args, cwd, stdin, lock, sign, timeout }: Probe): unknown {
  const [a = "", b = "", c = "", d = ""] = args;
  const timeoutMs = timeout === undefined ? undefined : Number(timeout);
  const store = a === "session" ? state.session : state.lasting;
  switch (op) {
    case "event": {
      const places = [event.cwd, event.projectDir, event.homeDir, event.branch, event.defaultBranch];
      return row(event.name, event.agent, event.sessionId, event.tool, ...places, event.incomplete !== undefined);
    }
    case "text":
      return event.text(a);
    case "size":
      return new TextEncoder().encode(event.text(a)).length;
    case "field":
      return JSON.stringify(event.field(a));
    case "raw-field":
      return JSON.stringify(event.rawField(a));
    case "fact":
      return JSON.stringify(event.fact(a));
    case "commands":
      return event.commands.map(commandRow).join("\n");
    case "files":
      return event.files.map(fileRow).join("\n");
    case "option": {
      const option = event.commands.at(-1)?.optionWord(...args);
      return option && (option.certainty === "unknown" ? "unknown" : `is ${option.text}`);
    }
    case "parsed": {
      const { usualName, parsed, reachedBy, presumed } = event.commands.at(-1) as Command;
      const options = parsed.options.map(({ name, value }) => `${name}=${shown(value?.text)}`);
      const operands = parsed.operands.map((operand) => word(operand.word));
      return row(usualName, parsed.subcommand, options, operands, reachedBy, presumed);
    }
    case "sql":
      return event.sql.map(({ verb, target }) => `${verb}:${shown(target)}`);
    case "discards":
      return event.commands.at(-1)?.discards?.files;
    case "status":
      return event.files.map(({ status, saved }) => `${status}:${saved}`);
    case "flag":
      return event.commands.at(-1)?.hasFlag(...args);
    case "operands":
      return event.commands.at(-1)?.operandWords(...args).map(word);
    case "print":
      return console.log(a);
    case "now":
      return Date.now();
    case "remaining":
      return runtime.remainingMs();
    case "run": {
      const output = process.run(args, { cwd, stdin, lock, timeoutMs });
      return row(output.status, output.stdout.slice(0, 1000), output.stderr, output.truncated);
    }
    case "http": {
      const signature = sign === undefined ? undefined : { parameter: "sign", secret: "TOKEN", message: sign };
      const response = http.request(a, b, { headers: { "X-Probe": c }, body: d, sign: signature, timeoutMs });
      return row(response.status, response.headers["x-reply"], response.text());
    }
    case "overlap":
      return args.map((url) => http.start("GET", url)).map((wait) => wait().text());
    case "read":
      return Buffer.from(files.read(a)).toString("hex");
    case "read-part":
      return Buffer.from(files.readPart(a, Number(b), Number(c))).toString("hex");
    case "write":
      return files.write(a, b);
    case "remove":
      return files.remove(a);
    case "stat": {
      const entry = files.stat(a);
      return entry && row(entry.name, entry.isDir, entry.size, entry.modifiedMs);
    }
    case "list":
      return files.listDir(a).map((entry) => entry.name + (entry.isDir ? "/" : ""));
    case "get":
      return store.get(b);
    case "set":
      return store.set(b, c || undefined);
    case "swap":
      return store.swap(b, c || undefined, d || undefined);
    case "count":
      return store.update(b, (old) => String(Number(old ?? 0) + 1));
    case "model":
      return model.ask(a, { system: b, maxTokens: 7, timeoutMs });
    default:
      return misbehave(op, a);
  }
}

function misbehave(op: string, argument: string): unknown {
  switch (op) {
    case "sleep":
      return new Promise((wake) => setTimeout(wake, 3_600_000));
    case "flood":
      for (let line = 0; line < 256; line++) console.log("x".repeat(65535));
      return;
    case "huge":
      return "x".repeat(32 << 20);
    case "spin":
      for (;;);
    case "hog":
      try {
        return Array.from({ length: 32 }, () => new Uint8Array(64 << 20)).length;
      } catch {
        return;
      }
    case "recurse":
      return [misbehave(op, argument)];
    default:
      return engine[op]?.(argument);
  }
}

function shown(value: unknown): string {
  return String(value ?? "-");
}

function word({ text, certainty }: Word): string {
  return certainty === "literal" ? text : `<${certainty} ${text}>`;
}

function row(...values: unknown[]): string {
  return values.map(shown).join("|");
}

function commandRow(command: Command): string {
  const argv = [command.programWord, ...command.argWords].map(word);
  const env = [...command.envWords].map(([name, value]) => `${name}=${word(value)}`);
  const sources = [command.fedBy, command.codeFrom].map((sources) => sources.map((source) => source.program));
  return row(argv, word(command.cwdWord), env, command.via, command.remote, command.stdin, ...sources);
}

function fileRow(file: File): string {
  const marks = [file.recursive, file.exists, file.quiet];
  return row(file.access, word(file.pathWord), ...marks, file.newText, file.link, file.copyOf, file.command?.program);
}
