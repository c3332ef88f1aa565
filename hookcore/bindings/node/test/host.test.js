import assert from "node:assert/strict";
import { test } from "node:test";

import { Host } from "hookcore";

import { PASSWORD, PROBE, cacheDir, crashing, host } from "./support.js";

test("the example", async () => {
  const host = await Host.create({ tools: { shell: { command: "command" } }, cacheDir });
  assert.equal((await host.before("shell", { command: "sudo rm -rf ~" }, { cwd: "." })).verdict, "deny");
  assert.deepEqual(await host.before("shell", { command: "ls" }), { verdict: "abstain", failures: [] });
});

test("output is masked, or withheld if it can't be read", async () => {
  assert.deepEqual((await host.after("query", {}, { row: PASSWORD })).output, { row: "[hidden: DB_PASSWORD]" });
  const loop = { PASSWORD };
  loop.loop = loop;
  assert.match((await host.after("query", {}, loop)).output, /withheld/);
});

test("mistakes are named", async () => {
  await assert.rejects(Host.create({ tool: {} }), /unknown field `tool`/);
  await assert.rejects(Host.create({ config: "missing.toml" }), /missing.toml/);
  assert.match((await host.before("Bash", { command: "ls" }, { aproved: true })).reason, /unknown field `aproved`/);
});

test("a trap is a denial", async () => {
  const { verdict, failures } = await crashing.before("Bash", { command: "crash" });
  assert.deepEqual([verdict, failures[0].kind], ["deny", "trap"]);
});

test("the event loop turns while a policy spins", async () => {
  const slow = await Host.create({ ...PROBE, cacheDir, config: { policy: { probe: { fuel: 1e15, timeout: "300ms" } } } });
  let turns = 0;
  const timer = setInterval(() => turns++, 1);
  const { failures } = await slow.before("Bash", { command: "spin" });
  clearInterval(timer);
  assert.ok(failures[0].kind === "timeout" && turns > 5);
});
