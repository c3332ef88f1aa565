// The rule of `rule.toml` through the Node binding.
import { createRequire } from "node:module";
import { pathToFileURL } from "node:url";

async function main() {
  const { Host } = await import(pathToFileURL(createRequire(import.meta.url).resolve("hookcore")).href);
  const tools = { shell: { command: "command" } };
  const host = await Host.create({ config: "rule.toml", defaultPolicies: false, tools });
  const cwd = process.cwd();
  if ((await host.before("shell", { command: "kubectl delete pod web" }, { cwd })).verdict !== "deny") {
    throw new Error("it judges wrongly");
  }
  const times = new Float64Array(Number(process.argv[2]));
  for (const call of times.keys()) {
    const start = performance.now();
    await host.before("shell", { command: "kubectl get pods" }, { cwd });
    times[call] = performance.now() - start;
  }
  console.log(`  ${"Node".padEnd(28)} ${(times.sort()[times.length >> 1] * 1000).toFixed(0).padStart(6)} µs`);
}

main();
