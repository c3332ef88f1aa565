#!/usr/bin/env node
// Starts the native program. Hooks never come this way: `hookcli init` registers the program itself.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const { platform, arch } = process;
const name = `hookcli-${platform}-${arch}`;

/** @param {string} message */
function fail(message) {
  console.error(`hookcli: ${message}`);
  // Whoever registered this as a hook by hand gets a block.
  return process.exit(2);
}

function program() {
  try {
    return createRequire(import.meta.url).resolve(`${name}/bin/hookcli${platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`the package ${name}, which holds the program, is not installed. Install it beside hookcli.`);
  }
}

const child = spawn(program(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(error.message)).on("exit", (code) => process.exit(code ?? 2));
