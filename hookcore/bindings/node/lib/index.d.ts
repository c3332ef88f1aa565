/** Which fields of a tool's input hold what. A dot reaches into a nested object. */
export type ToolFields = Partial<Record<"command" | "sql" | "read" | "write" | "delete" | "cwd", string | string[]>>;

/** Nothing is written but to `cacheDir` and `dataDir`. */
export interface HostOptions {
  /** Descriptions of tools by name, which may have `*` in it. */
  tools?: Record<string, ToolFields>;
  /** Component files. */
  policies?: string[];
  /** A config file, or its tables. */
  config?: string | Record<string, unknown>;
  /** Default: true. */
  defaultPolicies?: boolean;
  /** Whether to read each project's `.hookcli`, as far as it has been trusted in `dataDir`. */
  projectConfig?: boolean;
  /** What `~` means. */
  homeDir?: string;
  /** Saves compiling the policies each time. It must not be inside a project. */
  cacheDir?: string;
  /** Holds the policies' state, the audit log and snapshots. */
  dataDir?: string;
  audit?: boolean;
  snapshots?: boolean;
}

export interface CallOptions {
  /** The folder that the tool works in. Default: this process's. */
  cwd?: string;
  callId?: string;
  /** Names the conversation, by which policies keep state. */
  sessionId?: string;
  /** If false, what would be a question is a denial. */
  canAsk?: boolean;
  /** A person has approved this very call: what would be a question is `allow`. A denial stands. */
  approved?: boolean;
  /** Describes the tool, unless the host has a description of it. */
  usually?: ToolFields;
}

/** What an adapter is told besides its host. */
export type GuardOptions = Pick<CallOptions, "cwd" | "sessionId" | "canAsk">;

/** Why a policy, or the host, gave no answer. It tells a broken policy from one that said no. */
export interface Failure {
  kind: string;
  message: string;
  policy?: string;
}

export interface Outcome {
  /** `abstain` is no objection. After a call, `deny` is feedback for the model. */
  verdict: "abstain" | "allow" | "ask" | "deny";
  rule?: string;
  reason?: string;
  /** Text for the model, whatever the verdict. */
  context?: string;
  /** Text for the user alone. */
  notice?: string;
  /** What to run the tool with instead, if a policy has changed its input. */
  input?: Record<string, unknown>;
  /** What the model must get instead, if the output was masked, replaced or withheld. */
  output?: unknown;
  failures: Failure[];
}

/** Runs policies on tool calls, off the event loop. Judging never rejects: whatever goes wrong is a denial. */
export class Host {
  private constructor();
  /** Loads every policy, and rejects if one, or the config, can't be used. */
  static create(options?: HostOptions): Promise<Host>;
  /** Judges a call before it runs. If the outcome has an `input`, run that instead. */
  before(tool: string, input: unknown, options?: CallOptions): Promise<Outcome>;
  /** Masks and judges what a call gave. If the outcome has an `output`, the model must get that instead. */
  after(tool: string, input: unknown, output: unknown, options?: CallOptions): Promise<Outcome>;
}
