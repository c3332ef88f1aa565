// Ties places in the bundle back to the author's files. Runs in Node at build time and in the sandbox after it.

/**
 * For each line of the bundle, where its stretches came from: the column, then the file and line.
 * @typedef {{ files: string[], lines: [column: number, file: number, line: number][][] }} LineTable
 */

export const BUNDLE = "hookpolicy-bundle.js";
export const DRAFT = "hookpolicy-draft.js";
const MAX_FRAMES = 6;

/**
 * The author's `file:line` for each place in the bundle that a stack trace names, innermost first.
 * @param {string} stack
 * @param {LineTable} table
 * @returns {string[]}
 */
export function placesIn(stack, table, bundle = BUNDLE) {
  const places = [...stack.matchAll(new RegExp(`${bundle}:(\\d+):(\\d+)`, "g"))].flatMap(([, line, column]) => {
    const stretches = table.lines[Number(line) - 1] ?? [];
    const stretch = stretches.findLast(([start]) => start < Number(column)) ?? stretches[0];
    const file = stretch && table.files[stretch[1]];
    return file ? [`${file}:${stretch[2]}`] : [];
  });
  // However deep in a library it began, the author's own line is the one to look at.
  const kept = places.filter((place, depth) => depth === 0 || !place.includes("node_modules/"));
  return [...new Set(kept)].slice(0, MAX_FRAMES);
}
