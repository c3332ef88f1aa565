// Makes a function of the event into a policy.

import { onlyKeys } from "./checks.js";
import { abstain, Decision } from "./decision.js";
import { subscriptions } from "./manifest.js";
import { parse, schemaOf } from "./settings.js";

/** @import { Event } from "./event.js" */
/** @import { Grants, Limits, Rule, Subscriptions } from "./manifest.js" */

/**
 * @template Settings
 * @typedef {object} Options
 * @property {string} name Lower-case letters, digits and dashes.
 * @property {Subscriptions | ((settings: Settings) => Subscriptions)} on
 * @property {string} [matcher] The tools that it wants, such as `Bash|Monitor`.
 * @property {string[] | ((settings: Settings) => string[])} [programs] With these or `paths`, it isn't run for a call that certainly involves none of them.
 * @property {string[] | ((settings: Settings) => string[])} [paths] Globs.
 * @property {string} [version]
 * @property {string} [description]
 * @property {Settings} [settings] The defaults, which also give the keys and their types. `maxPods` is `max-pods` in the config.
 * @property {(settings: Settings) => void} [check] Throws a `SettingsError` for settings that it won't take.
 * @property {Grants | ((settings: Settings) => Grants)} [grants]
 * @property {Limits | ((settings: Settings) => Limits)} [limits]
 * @property {Rule[]} [rules]
 */

/**
 * What a policy's module exports by default. Both functions take settings as the config spells them.
 * @typedef {object} Policy
 * @property {(event: Event, settings?: Record<string, unknown>) => Promise<Decision>} evaluate
 * @property {(settings?: Record<string, unknown>) => Record<string, unknown>} manifest
 */

const KEYS = "name on matcher programs paths version description settings check grants limits rules".split(" ");

/**
 * @template {object} [Settings={}]
 * @param {Options<Settings>} options
 * @param {(event: Event, settings: Settings) => Decision | void | Promise<Decision | void>} judge
 * @returns {Policy}
 */
export function policy(options, judge) {
  if (!options?.name || !options.on || typeof judge !== "function") {
    throw new TypeError('a policy is written policy({ name: "no-prod", on: "PreToolUse" }, (event) => { … })');
  }
  onlyKeys("a policy", options, KEYS);
  const { on, matcher, programs, paths, settings: defaults = {}, check, grants, limits, ...fixed } = options;

  /** @param {unknown} given */
  function read(given = {}) {
    /** @type {Settings} */
    const settings = parse(defaults, given);
    check?.(settings);
    return settings;
  }

  return {
    async evaluate(event, given) {
      const answer = (await judge(event, read(given))) ?? abstain();
      if (answer instanceof Decision) return answer;
      throw new TypeError(`${fixed.name} returned ${typeof answer}; return a decision such as deny(…), or nothing`);
    },
    manifest(given) {
      const settings = read(given);
      return {
        ...fixed,
        on: subscriptions(typeof on === "function" ? on(settings) : on, matcher),
        programs: typeof programs === "function" ? programs(settings) : programs,
        paths: typeof paths === "function" ? paths(settings) : paths,
        grants: typeof grants === "function" ? grants(settings) : grants,
        limits: typeof limits === "function" ? limits(settings) : limits,
        "settings-schema": { properties: {}, additionalProperties: false, ...schemaOf(defaults) },
      };
    },
  };
}
