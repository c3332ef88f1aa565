import assert from "node:assert/strict";
import { test } from "node:test";

import * as frameworks from "./frameworks.js";
import { PASSWORD, crashing, host } from "./support.js";

for (const [name, driver] of Object.entries(frameworks)) {
  /** The tool only notes its command, and prints the password. */
  const play = async (...args) => {
    const run = { ran: [], paused: false };
    run.shell = ({ command }) => (run.ran.push(command), `logged in with ${PASSWORD}`);
    run.pause = () => (assert.deepEqual(run.ran, []), (run.paused = true));
    await driver(run, ...args);
    assert.ok(!run.told.includes(PASSWORD), run.told);
    return [[run.ran, run.paused], run.told];
  };

  test(`${name}: a denied call doesn't run`, async () => {
    const [happened, told] = await play(host, "git push --force origin main", true);
    assert.deepEqual(happened, [[], false]);
    assert.match(told, /shell-guard/);
  });

  test(`${name}: a question pauses, and the answer counts`, async () => {
    assert.deepEqual((await play(host, "echo deploy", true))[0], [["echo deploy"], true]);
    assert.deepEqual((await play(host, "echo deploy", false))[0], [[], true]);
  });

  test(`${name}: the rewritten call runs, and its output is masked`, async () => {
    const [happened, told] = await play(host, "echo old", false);
    assert.deepEqual(happened, [["echo new"], false]);
    assert.match(told, /hidden: DB_PASSWORD/);
  });

  test(`${name}: a policy that traps denies`, async () => {
    const [happened, told] = await play(crashing, "crash", true);
    assert.deepEqual(happened, [[], false]);
    assert.match(told, /could not judge/);
  });
}
