// Keeps a contest's page current: its clock, the mark of unread clarifications, and the parts that follow the contest.
"use strict";

const RENEWAL_PAUSE_MS = 1000;
const RECONNECT_MS = 5000;

/** @typedef {{ count: number, clarifications: number, phase: string, left: number | null }} ContestNews */

/** When the clock's phase ends, by this machine's time. @type {number | null} */
let phaseEndsAt = null;

/** @param {number} milliseconds @returns {Promise<void>} */
function waitFor(milliseconds) {
  return new Promise((resume) => setTimeout(resume, milliseconds));
}

function drawClock() {
  const digits = document.querySelector("#clock b");
  const left = Math.ceil(Math.max(0, (phaseEndsAt ?? 0) - Date.now()) / 1000);
  const two = (/** @type {number} */ number) => String(Math.floor(number) % 60).padStart(2, "0");
  if (digits) digits.textContent = phaseEndsAt === null ? "" : `${Math.floor(left / 3600)}:${two(left / 60)}:${two(left)}`;
}

/** @param {string} phase @param {number | null} left */
function setClock(phase, left) {
  const words = document.querySelector("#clock span");
  if (words) words.textContent = phase;
  phaseEndsAt = left === null ? null : Date.now() + left;
  drawClock();
}

/** @param {Document} page */
function takeClockOf(page) {
  const left = page.getElementById("clock")?.dataset.left;
  setClock(page.querySelector("#clock span")?.textContent ?? "", left ? Number(left) : null);
}

/** This page as it is now, unless the server is away. @returns {Promise<Document | null>} */
async function fetchThisPage() {
  const html = await fetch(location.href).then((response) => (response.ok ? response.text() : null)).catch(() => null);
  return html === null ? null : new DOMParser().parseFromString(html, "text/html");
}

/**
 * A browser keeps only six connections to a site, so a page listens only while it is in sight.
 * @param {() => string} address @param {(message: any) => void} take @returns {() => void} It connects anew.
 */
function listen(address, take) {
  /** @type {EventSource | null} */
  let source = null;
  const connect = () => {
    source?.close();
    if (document.hidden) return;
    const own = (source = new EventSource(address()));
    own.addEventListener("message", (event) => take(JSON.parse(event.data)));
    // The browser tries again by itself, but not after an error status, as a proxy gives during a restart.
    own.addEventListener("error", async () => {
      await waitFor(RECONNECT_MS * (1 + Math.random()));
      if (source === own && own.readyState === EventSource.CLOSED) connect();
    });
  };
  document.addEventListener("visibilitychange", connect);
  addEventListener("pagehide", () => source?.close());
  addEventListener("pageshow", (event) => event.persisted && connect());
  connect();
  return connect;
}

/** @param {Element} part */
function isBeingTypedIn(part) {
  return [...part.querySelectorAll("textarea")].some((field) => field.value !== "" || field === document.activeElement);
}

/** @returns {Promise<boolean>} False if a part is still behind. */
async function renewFollowers() {
  const parts = [...document.querySelectorAll("[data-follows]")];
  if (parts.length === 0) return true;
  const page = parts.some(isBeingTypedIn) ? null : await fetchThisPage();
  if (!page || parts.some(isBeingTypedIn)) return false;
  localiseTimes(page);
  for (const { id } of parts) {
    const shown = document.getElementById(id);
    const fresh = page.getElementById(id);
    if (shown && fresh && !fresh.isEqualNode(shown)) replace(shown, fresh);
  }
  return true;
}

/** @param {string} key @param {number} count */
function markUnread(key, count) {
  const link = document.querySelector("nav.course a[href$='/clarifications']");
  if (link?.hasAttribute("aria-current")) localStorage.setItem(key, String(count));
  const unread = count - Number(localStorage.getItem(key));
  if (unread > 0) link?.setAttribute("data-unread", String(unread));
  else link?.removeAttribute("data-unread");
}

/** @param {HTMLElement} clock */
function followNews(clock) {
  let shown = Number(clock.dataset.count);
  let latest = shown;
  let isRenewing = false;
  const catchUp = async () => {
    isRenewing = true;
    while (shown < latest) {
      const wanted = latest;
      if (await renewFollowers()) shown = wanted;
      await waitFor(RENEWAL_PAUSE_MS);
    }
    isRenewing = false;
  };
  listen(() => `${clock.dataset.contest}/news`, (/** @type {ContestNews} */ news) => {
    latest = news.count;
    setClock(news.phase, news.left);
    if (!isRenewing) void catchUp();
    markUnread(`read ${clock.dataset.contest} ${clock.dataset.reader}`, news.clarifications);
  });
}

const contestClock = document.getElementById("clock");
takeClockOf(document);
setInterval(drawClock, 250);
// The public's scoreboard has a stream of its own, and one is enough for each of thousands.
if (contestClock && (contestClock.dataset.reader || !document.getElementById("board"))) followNews(contestClock);
