// Usage: node bundle.js JCO ENTRY OUT, from the project's folder.
// Makes one module of a policy, its dependencies and the SDK, with the bundler that jco installs.
// Beside it go the list of the author's files, and a draft: the same without the SDK.

import { writeFileSync } from "node:fs";
import { createRequire, isBuiltin, SourceMap } from "node:module";
import path from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import { BUNDLE } from "./lines.js";

/** @import { Plugin } from "rolldown" */
/** @import { LineTable } from "./lines.js" */

const [jco = "", entry = "", out = ""] = process.argv.slice(2);
const sdk = fileURLToPath(new URL("..", import.meta.url));
const fromJco = createRequire(path.join(jco, "package.json"));

/** Node's modules that need nothing from a system. unenv has them in plain JavaScript. */
const PORTABLE = /^(assert|buffer|events|path|punycode|querystring|string_decoder|url|util)(\/|$)/;
/** @type {[RegExp, string][]} */
const ADVICE = [
  [/^fs/, "use `files` from hookpolicy, with grants.files"],
  [/^child_process/, "there are no child processes; use `process` from hookpolicy"],
  [/^(http|https|http2|net|tls|dns|dgram)/, "there are no sockets; use `http` from hookpolicy"],
  [/^crypto/, "use the global `crypto`"],
  [/^(os|process)/, "use the event, the settings, or event.env(NAME) with grants.env"],
];

/** @type {Set<string>} */
const problems = new Set();

/** @param {string} file */
function shown(file) {
  return path.relative(process.cwd(), file).replaceAll("\\", "/");
}

/** @type {Plugin} */
const sandbox = {
  name: "sandbox",
  async resolveId(id, importer, options) {
    if (id.startsWith("hook:policy/")) return { id, external: true };
    if (id === "hookpolicy") return path.join(sdk, "src/index.js");
    if (id === "hookpolicy:entry") return entry;
    if (!importer) return null;

    // A package may stand in for one of Node's modules, or switch it off for browsers.
    const found = id.startsWith("node:") ? null : await this.resolve(id, importer, options);
    if (found && !found.external && !found.id.endsWith(".node")) return found;
    const name = id.replace(/^node:/, "");
    if (isBuiltin(id) && PORTABLE.test(name)) return fromJco.resolve(`unenv/node/${name}`);

    let problem = `cannot find \`${id}\`${id.startsWith(".") ? "" : "; run `npm install` for it"}`;
    if (isBuiltin(id)) {
      const advice = ADVICE.find(([modules]) => modules.test(name))?.[1] ?? "it needs Node.js";
      problem = `\`${id}\` can't work in the sandbox: ${advice}`;
    } else if (id.endsWith(".node") || found?.id.endsWith(".node")) {
      problem = `\`${id}\` is a native addon, and only JavaScript can be bundled`;
    }
    problems.add(`${shown(importer)}: ${problem}`);
    return { id, external: true };
  },
};

/**
 * @param {string} code
 * @param {import("node:module").SourceMapPayload} payload
 * @returns {LineTable}
 */
function lineTable(code, payload) {
  const map = new SourceMap(payload);
  const lines = code.split("\n").map((text, line) => {
    /** @type {LineTable["lines"][number]} */
    const stretches = [];
    for (const { index: column } of text.matchAll(/[\w$]+|\S/g)) {
      const found = map.findEntry(line, column);
      if (!("originalSource" in found) || found.generatedLine !== line) continue;
      const file = payload.sources.indexOf(found.originalSource);
      const last = stretches.at(-1);
      if (last?.[1] !== file || last[2] !== found.originalLine + 1) stretches.push([column, file, found.originalLine + 1]);
    }
    return stretches;
  });
  // The SDK's own frames get no name, which leaves them out.
  const files = payload.sources.map((source) => path.resolve(out, source));
  return { files: files.map((file) => (file.startsWith(sdk) ? "" : shown(file))), lines };
}

async function bundle() {
  /** @type {typeof import("rolldown")} */
  const { rolldown } = await import(pathToFileURL(fromJco.resolve("rolldown")).href);
  // The engine lacks Unicode property escapes in regular expressions, which jco can spell out.
  /** @type {{ engineCompatPlugin(): Plugin }} */
  const { engineCompatPlugin } = await import(pathToFileURL(path.join(jco, "dist/engine-compat.js")).href);
  /**
   * @param {string} input
   * @param {"esm" | "cjs"} format
   * @param {string[]} external
   */
  async function generate(input, format, external) {
    const build = await rolldown({
      input,
      external,
      platform: "browser",
      plugins: [sandbox, engineCompatPlugin()],
      transform: { target: "es2022", define: { global: "globalThis" }, inject: { Buffer: ["node:buffer", "Buffer"] } },
      experimental: { attachDebugInfo: "none" },
      logLevel: "silent",
    });
    const { output } = await build.generate({ dir: out, format, exports: "named", codeSplitting: false, sourcemap: "hidden" });
    const [{ code, map, moduleIds }] = output;
    return { code, lines: lineTable(code, JSON.parse(String(map))), moduleIds };
  }

  const { code, lines, moduleIds } = await generate(path.join(sdk, "build/guest.js"), "esm", []);
  const table = JSON.stringify(lines);
  writeFileSync(path.join(out, "lines.json"), table);
  // On the first line, which holds an import, so that no line moves.
  writeFileSync(path.join(out, BUNDLE), `globalThis.hookpolicyLines = ${JSON.stringify(table)}; ${code}`);
  const own = moduleIds.filter((id) => path.isAbsolute(id) && !id.startsWith(sdk) && !id.includes("node_modules"));
  writeFileSync(path.join(out, "shipped.txt"), own.map(shown).sort().join("\n"));
  // A module that awaits at its top level has no draft.
  const draft = await generate(entry, "cjs", ["hookpolicy"]).catch(() => null);
  writeFileSync(path.join(out, "draft.json"), JSON.stringify(draft && { code: draft.code, lines: draft.lines }));
}

try {
  await bundle();
} catch (error) {
  const message = error instanceof Error ? error.message : String(error);
  const noDefault = message.includes('"default" is not exported') && message.includes("hookpolicy:entry");
  problems.add(noDefault ? `${shown(entry)} exports no policy; write \`export default policy(…)\`` : message);
}
for (const problem of problems) console.error(problem);
process.exitCode = problems.size > 0 ? 1 : 0;
