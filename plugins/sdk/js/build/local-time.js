// The engine takes local time for UTC. This has `Date` ask the host instead.

/** @type {(name: string) => number} */
let fact = () => {
  throw new Error("local time is known only inside the policy's function");
};

/** @param {import("../src/event.js").Event} event */
export function useZoneOf(event) {
  fact = (name) => event.fact(name);
}

const Engine = Date;
const offset = (/** @type {number} */ ms) => (Number.isNaN(ms) ? ms : 1000 * fact(`utc-offset:${Math.floor(ms / 1000)}`));
const wallClock = (/** @type {Date} */ date) => new Engine(+date + offset(+date));
const fromWallClock = (/** @type {number} */ ms) => ms - offset(ms - offset(ms));
/** @type {Record<string, (this: Date, ...parts: unknown[]) => unknown>} */
const methods = /** @type {never} */ (Engine.prototype);

for (const part of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"]) {
  const [get, set] = [methods[`getUTC${part}`], methods[`setUTC${part}`]];
  methods[`get${part}`] = function () {
    return get?.call(wallClock(this));
  };
  if (!set) continue;
  methods[`set${part}`] = function (...parts) {
    return this.setTime(fromWallClock(Number(set.apply(wallClock(this), parts))));
  };
}
methods.getTimezoneOffset = function () {
  return -offset(+this) / 60_000;
};
for (const name of ["toDateString", "toLocaleString", "toLocaleDateString", "toLocaleTimeString"]) {
  const asUtc = methods[name];
  methods[name] = function (locale, options) {
    if (locale || options) throw new Error(`${name} takes no locale or zone here; see the fact \`utc-offset\``);
    return asUtc?.call(wallClock(this));
  };
}

const ZONELESS = /^[\d-]+[T ][\d:.]+$/;
Engine.parse = new Proxy(Engine.parse, {
  apply: (parse, _, [text]) => (ZONELESS.test(text) ? fromWallClock(parse(text)) : parse(text)),
});
globalThis.Date = new Proxy(Engine, {
  construct(target, parts, subclass) {
    const date = Reflect.construct(target, parts, subclass);
    if (parts.length > 1 || (typeof parts[0] === "string" && ZONELESS.test(parts[0]))) date.setTime(fromWallClock(+date));
    return date;
  },
});
