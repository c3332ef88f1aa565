import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Host } from "hookcore";

export const ROOT = process.env.HOOKCORE_ROOT;
export const PASSWORD = "c0rrect-w0mbat-staple";
export const PROBE = { policies: [join(ROOT, "hookcli/tests/fixtures/probe.wasm")], defaultPolicies: false };
export const cacheDir = join(ROOT, "target/tmp/bindings-cache");

const project = mkdtempSync(join(tmpdir(), "project-"));
process.on("exit", () => rmSync(project, { recursive: true })).chdir(project);
writeFileSync(".env", `DB_PASSWORD=${PASSWORD}\n`);

export const host = await Host.create({ config: join(ROOT, "hookcore/bindings/shared/test-config.toml"), cacheDir });
export const crashing = await Host.create({ ...PROBE, cacheDir });
