import { spawn } from "node:child_process";

/** @typedef {{command: string, args: string[], timeout: number}} Hook */
/** @typedef {{verdict?: string, reason?: string, input?: object, output?: string, context?: string, notice?: string}} Answer */

/** @type {{hooks: Record<string, Hook[]>}} */
const SETTINGS = { hooks: {} };

/**
 * Puts an event to hookcli. It never throws: with no answer, a gate is denied and an output is withheld.
 * @param {string} event
 * @param {object} fields
 * @returns {Promise<Answer>}
 */
export async function ask(event, fields) {
  try {
    const hook = SETTINGS.hooks[event]?.[0];
    if (!hook) throw new Error(`no hook is registered for ${event}`);
    const answer = JSON.parse(await run(hook, JSON.stringify({ hook_event_name: event, ...fields })));
    if (answer?.constructor !== Object) throw new Error("its answer is not an object");
    return answer;
  } catch (error) {
    const cause = error instanceof Error ? error.message : String(error);
    const message = `hookcli gave no answer (${cause}). \`hookcli doctor\` checks the setup.`;
    if (event.startsWith("PostToolUse")) return { output: `The output is withheld, because ${message}` };
    return event === "PreToolUse" ? { verdict: "deny", reason: `Blocked, because ${message}` } : { notice: message };
  }
}

/**
 * @param {Hook} hook
 * @param {string} input
 * @returns {Promise<string>}
 */
function run({ command, args, timeout }, input) {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args, { windowsHide: true });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error(`it took more than ${timeout} seconds`));
    }, timeout * 1000);
    let [stdout, stderr] = ["", ""];
    child.stdout.setEncoding("utf8").on("data", (text) => (stdout += text));
    child.stderr.setEncoding("utf8").on("data", (text) => (stderr += text));
    child.on("error", reject).on("close", (code, signal) => {
      clearTimeout(timer);
      if (code === 0) resolve(stdout);
      else reject(new Error(stderr.trim() || `it ended with ${signal ?? code}`));
    });
    // A refusal may come before all the input is read.
    child.stdin.on("error", () => {}).end(input);
  });
}
