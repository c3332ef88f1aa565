import assert from "node:assert/strict";
import { test } from "node:test";

import { fakeCommand, fakeEvent, fakeFile, fakeStatement } from "../src/testing.js";

test("a fake command is parsed by its dashes", () => {
  const command = fakeCommand(["tool", "--force", "--no-force", "--env=prod", "--dry-run=false", "-v", "up"]);
  const { parsed } = fakeEvent({ commands: [command] }).commands[0];
  assert.deepEqual([parsed.has("--force"), parsed.has("--dry-run"), parsed.has("-v", "--verbose")], [false, false, true]);
  assert.deepEqual([parsed.values("--env")[0].text, parsed.operands[0].word.text], ["prod", "up"]);
});

test("an event has its commands' statements, and their state", () => {
  const client = fakeCommand(["psql"], { sql: [fakeStatement("drop table users", "drop", { target: "users" })] });
  const git = fakeCommand(["git", "reset", "--hard"], { discards: { files: ["a"], commits: [] } });
  const event = fakeEvent({ commands: [client, git], files: [fakeFile("a", "delete", { status: "changed" })] });
  const [statement] = event.sql;
  assert.deepEqual([statement.verb, statement.target, statement.command.program], ["DROP", "users", "psql"]);
  assert.deepEqual([event.commands[1].discards.files, event.files[0].status], [["a"], "changed"]);
});
