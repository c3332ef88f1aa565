// Signing in, and the requests that wait.

import { ApiError, api, forgetToken, hasToken, keepToken } from "./api.js";
import { callParts } from "./call.js";
import { clock, copyOf, field, fill, find } from "./dom.js";
import { showDecisions, showSettled } from "./history.js";

/** @typedef {import("./api.js").Request} Request */
/** @typedef {import("./api.js").LogRecord} LogRecord */

const REFRESH_MS = 3000;
/** Settled requests can be large, so they are fetched only this often unless something has changed. */
const SETTLED_REFRESH_MS = 30_000;
/** How long a card that has moved ignores taps, which were meant for the one that was there before. */
const STEADYING_MS = 800;

/** @type {Map<string, HTMLElement>} By request id. */
const cards = new Map();
let loaded = { at: 0, pending: "", decision: "" };
let latestRefresh = 0;
/** @type {ReturnType<typeof setTimeout> | undefined} */
let timer;

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @type {(request: Request, action: string, body: object, complain: (message: string) => void) => Promise<void>} */
async function decide(request, action, body, complain) {
  fill(document, "#notice", "");
  try {
    await api(`approvals/${request.id}/${action}`, body);
  } catch (error) {
    const status = error instanceof ApiError ? error.status : undefined;
    if (status === 409) fill(document, "#notice", `Nothing was changed: ${messageOf(error)}.`);
    else complain(status ? messageOf(error) : `${messageOf(error)} Your answer may not have arrived.`);
  }
  loaded.pending = "stale";
  await refresh();
}

/** @param {Request} request */
const withdraw = (request) => decide(request, "deny", {}, (message) => fill(document, "#notice", message));

/** @param {Request} request */
function addCard(request) {
  const card = copyOf("#request");
  for (const key of /** @type {const} */ (["tool", "cwd", "reason"])) fill(card, `.${key}`, request[key]);
  fill(card, ".about", `${request.id} · ${request.agent} session ${request.session.slice(0, 8)} · expires ${clock(request.expires)}`);
  find(".call", card).append(...callParts(request));
  find(".truncated", card).hidden = !request.truncated;
  const buttons = card.querySelectorAll("button");
  for (const action of ["approve", "deny"]) {
    find(`.${action}`, card).onclick = async () => {
      buttons.forEach((button) => (button.disabled = true));
      // Somebody else may have approved it since this card was drawn.
      const body = { reason: field(".note", card).value, if_pending: true };
      await decide(request, action, body, (message) => fill(card, ".result", message));
      buttons.forEach((button) => (button.disabled = false));
    };
  }
  find(request.kind === "held" ? "#held" : "#blocked").append(card);
  cards.set(request.id, card);
}

/** @param {Request[]} requests */
function showPending(requests) {
  const pending = new Set(requests.map((request) => request.id));
  const gone = [...cards].filter(([id]) => !pending.has(id));
  for (const [id, card] of gone) {
    card.remove();
    cards.delete(id);
  }
  for (const request of [...requests].reverse()) if (!cards.has(request.id)) addCard(request);
  if (gone.length) {
    const rows = [...cards.values()].map((card) => find(".buttons", card));
    rows.forEach((row) => (row.inert = true));
    setTimeout(() => rows.forEach((row) => (row.inert = false)), STEADYING_MS);
  }
  const held = requests.filter((request) => request.kind === "held").length;
  document.title = held ? `(${held}) Approvals` : "Approvals";
  find("#none-held").hidden = held > 0;
  find("#blocks").hidden = held === requests.length;
  find("#blocked-count").textContent = String(requests.length - held);
}

/** Fetches what there is to show, and returns the function that shows it. */
async function load() {
  /** @type {[Request[], LogRecord[]]} */
  const [requests, records] = await Promise.all([api("approvals"), api("decisions")]);
  const now = { at: Date.now(), pending: requests.map(({ id }) => id).join(), decision: records[0]?.id ?? "" };
  const isSame = now.pending === loaded.pending && now.decision === loaded.decision;
  /** @type {Request[] | undefined} */
  const all = isSame && now.at - loaded.at < SETTLED_REFRESH_MS ? undefined : await api("approvals?all=true");
  return () => {
    showPending(requests);
    if (now.decision !== loaded.decision) showDecisions(records);
    if (all) {
      showSettled(all, withdraw);
      loaded = now;
    }
    fill(document, "#problem", "");
    document.body.classList.remove("stale");
  };
}

/** @param {unknown} error */
function showFailure(error) {
  const status = error instanceof ApiError ? error.status : undefined;
  if (status === 401 || status === 403) forgetToken();
  const outdated = hasToken() && loaded.at ? " What is shown may be out of date." : "";
  fill(document, "#problem", status === 401 ? "The server doesn't know that token." : messageOf(error) + outdated);
  // There is no telling.
  find("#none-held").hidden = true;
  document.body.classList.add("stale");
}

function showSignIn() {
  find("#sign-in").hidden = hasToken();
  find("#sign-out").hidden = !hasToken();
  find("main").hidden = !hasToken() || !loaded.at;
  find("#loading").hidden = !hasToken() || loaded.at > 0;
}

async function refresh() {
  const turn = ++latestRefresh;
  clearTimeout(timer);
  showSignIn();
  if (!hasToken()) return;
  const show = await load().catch((error) => () => showFailure(error));
  // An older answer would bring back a card that has just been settled.
  if (turn !== latestRefresh) return;
  timer = setTimeout(refresh, REFRESH_MS);
  show();
  showSignIn();
}

/** @param {string} token */
function signIn(token) {
  const unusable = "That is not a token: it holds characters that no token has. Copy it again.";
  fill(document, "#problem", keepToken(token) ? "" : unusable);
}

/** A link may carry the token after `#`, which a browser never sends. */
function takeTokenFromLink() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) {
    signIn(token);
    history.replaceState(null, "", location.pathname);
  }
  refresh();
}

find("#sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn(field("#token").value);
  field("#token").value = "";
  refresh();
};
find("#sign-out").onclick = () => {
  forgetToken();
  location.reload();
};
addEventListener("hashchange", takeTokenFromLink);
takeTokenFromLink();
