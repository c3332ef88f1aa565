// Builds the addon for this machine. `npm pack` runs it, and packs the addons of any other platforms that lie here too.
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";

const build = ["build", "--release", "--locked", "--package", "hookcore-node", "--message-format", "json-render-diagnostics"];
const options = { cwd: new URL(".", import.meta.url), maxBuffer: 1 << 28 };
const lines = execFileSync("cargo", build, { ...options, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"] });
const messages = lines.trim().split("\n").map((line) => JSON.parse(line));
const [addon] = messages.findLast((message) => message.target?.name === "hookcore_node").filenames;
copyFileSync(addon, new URL(`hookcore.${process.platform}-${process.arch}.node`, import.meta.url));
