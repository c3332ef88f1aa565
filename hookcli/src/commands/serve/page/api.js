// The server's API, and the token for it.

/**
 * @typedef {object} Request
 * @property {string} id
 * @property {"pending" | "approved" | "denied" | "used" | "expired"} state
 * @property {"held" | "blocked"} kind
 * @property {string} agent
 * @property {string} session
 * @property {string} tool
 * @property {string} cwd
 * @property {string} text
 * @property {boolean} truncated
 * @property {string} reason
 * @property {string} created
 * @property {string} expires
 * @property {string | null} resume
 * @property {string | null} by
 * @property {string | null} note
 */

/**
 * @typedef {object} LogRecord
 * @property {string} id
 * @property {string} time
 * @property {string} event
 * @property {string} summary
 * @property {string} [tool]
 * @property {string} [verdict]
 * @property {string} [reason]
 * @property {string} [by]
 * @property {{id: string, state: string}} [approval]
 * @property {{policy: string, mode: string, verdict?: string, rule?: string, reason?: string, failure?: string}[]} [policies]
 */

const TOKEN_KEY = "hookcli-token";
const PATIENCE_MS = 10_000;

export class ApiError extends Error {
  /**
   * @param {string} message
   * @param {number} [status] None if no answer came.
   */
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

export const hasToken = () => Boolean(localStorage.getItem(TOKEN_KEY));
export const forgetToken = () => localStorage.removeItem(TOKEN_KEY);

/**
 * Keeps a token, without the quotes and invisible characters that a chat or a document adds to it.
 * @param {string} pasted
 * @returns Whether it could be one.
 */
export function keepToken(pasted) {
  const token = pasted.replace(/\p{Cf}/gu, "").replace(/^[\s"'`\p{Pi}\p{Pf}„‚]+|[\s"'`\p{Pi}\p{Pf}]+$/gu, "");
  const canBeSent = /^[ -~]+$/.test(token);
  if (canBeSent) localStorage.setItem(TOKEN_KEY, token);
  return canBeSent;
}

/**
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
export async function api(path, body) {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const failed = (/** @type {string} */ why, /** @type {number | undefined} */ status) => () => {
    throw signal.aborted ? new ApiError("The server is not answering.") : new ApiError(why, status);
  };
  const response = await fetch(`api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: { authorization: `Bearer ${localStorage.getItem(TOKEN_KEY)}`, "content-type": "application/json" },
    body: body && JSON.stringify(body),
    signal,
  }).catch(failed("The server can't be reached.", undefined));
  const reply = await response.json().catch(failed(`The answer is not hookcli's (HTTP ${response.status}).`, response.status));
  if (response.ok) return reply;
  throw new ApiError(reply.error ?? `HTTP ${response.status}`, response.status);
}

// One that an earlier page kept may not fit in a header.
if (!keepToken(localStorage.getItem(TOKEN_KEY) ?? "")) forgetToken();
