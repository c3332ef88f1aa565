/**
 * @template {object} [Settings={}]
 * @param {Options<Settings>} options
 * @param {(event: Event, settings: Settings) => Decision | void | Promise<Decision | void>} judge
 * @returns {Policy}
 */
export function policy<Settings extends object = {}>(options: Options<Settings>, judge: (event: Event, settings: Settings) => Decision | void | Promise<Decision | void>): Policy;
export type Options<Settings> = {
    /**
     * Lower-case letters, digits and dashes.
     */
    name: string;
    on: Subscriptions | ((settings: Settings) => Subscriptions);
    /**
     * The tools that it wants, such as `Bash|Monitor`.
     */
    matcher?: string | undefined;
    /**
     * With these or `paths`, it isn't run for a call that certainly involves none of them.
     */
    programs?: string[] | ((settings: Settings) => string[]) | undefined;
    /**
     * Globs.
     */
    paths?: string[] | ((settings: Settings) => string[]) | undefined;
    version?: string | undefined;
    description?: string | undefined;
    /**
     * The defaults, which also give the keys and their types. `maxPods` is `max-pods` in the config.
     */
    settings?: Settings | undefined;
    /**
     * Throws a `SettingsError` for settings that it won't take.
     */
    check?: ((settings: Settings) => void) | undefined;
    grants?: Grants | ((settings: Settings) => Grants) | undefined;
    limits?: Limits | ((settings: Settings) => Limits) | undefined;
    rules?: Rule[] | undefined;
};
/**
 * What a policy's module exports by default. Both functions take settings as the config spells them.
 */
export type Policy = {
    evaluate: (event: Event, settings?: Record<string, unknown>) => Promise<Decision>;
    manifest: (settings?: Record<string, unknown>) => Record<string, unknown>;
};
import type { Event } from "./event.js";
import { Decision } from "./decision.js";
import type { Subscriptions } from "./manifest.js";
import type { Grants } from "./manifest.js";
import type { Limits } from "./manifest.js";
import type { Rule } from "./manifest.js";
