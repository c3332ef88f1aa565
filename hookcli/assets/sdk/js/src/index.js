// Write sandboxed hook policies for coding agents. `hookpolicy/testing` runs them natively.

export { files, http, model, process, runtime, state } from "./capabilities.js";
export { abstain, allow, ask, context, Decision, defer, deny, merge, rewrite } from "./decision.js";
export { Command, Event, File, Statement } from "./event.js";
export { CapabilityError } from "./host.js";
export { Parsed } from "./parsed.js";
export { policy } from "./policy.js";
export { SettingsError } from "./settings.js";

/** @typedef {import("./decision.js").Details} Details */
/** @typedef {import("./decision.js").Verdict} Verdict */
/** @typedef {import("./event.js").FileStatus} FileStatus */
/** @typedef {import("./event.js").Loss} Loss */
/** @typedef {import("./manifest.js").EventName} EventName */
/** @typedef {import("./manifest.js").Grants} Grants */
/** @typedef {import("./manifest.js").Limits} Limits */
/** @typedef {import("./options.js").Word} Word */
/** @typedef {import("./policy.js").Policy} Policy */
