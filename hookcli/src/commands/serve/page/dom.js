// Everything from the server goes in as text, never as markup.

/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
export const find = (selector, root = document) => /** @type {HTMLElement} */ (root.querySelector(selector));

/** @type {(selector: string, root?: ParentNode) => HTMLInputElement} */
export const field = (selector, root) => /** @type {HTMLInputElement} */ (find(selector, root));

/** @param {string} selector A template. */
export function copyOf(selector) {
  const template = /** @type {HTMLTemplateElement} */ (find(selector));
  return /** @type {HTMLElement} */ (template.content.firstElementChild?.cloneNode(true));
}

/** @param {string} time */
export const clock = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/**
 * Spells out characters that would be invisible or reorder their neighbours.
 * @param {string} text
 */
const spelt = (text) =>
  text.replace(/(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

/** @type {(root: ParentNode, selector: string, text?: string | null) => void} */
export function fill(root, selector, text) {
  find(selector, root).textContent = spelt(text ?? "");
}

/** @type {(tag: string, className: string, text: string) => HTMLElement} */
export const element = (tag, className, text) =>
  Object.assign(document.createElement(tag), { className, textContent: spelt(text) });
