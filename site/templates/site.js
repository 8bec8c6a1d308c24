// Shows times in the reader's own zone, renews a page that waits for the judge, and eases its forms.
"use strict";

const FIRST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 3000;
const DOUBLE_CLICK_MS = 2000;
/** It names the zone, since a deadline beside it is in the course's. @type {Intl.DateTimeFormatOptions} */
const TIME_STYLE = { year: "numeric", month: "short", day: "numeric", hour: "numeric", minute: "2-digit", timeZoneName: "short" };

/** @param {ParentNode} part */
function localiseTimes(part) {
  for (const time of part.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], TIME_STYLE);
  }
}

/** @param {HTMLElement} shown @param {HTMLElement} fresh */
function replace(shown, fresh) {
  const stops = (/** @type {HTMLElement} */ part) => [...part.querySelectorAll("a, button, summary")];
  const focused = stops(shown).findIndex((stop) => stop === document.activeElement);
  shown.replaceWith(fresh);
  const again = stops(fresh)[focused];
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
  const news = document.getElementById("news");
  if (news) news.textContent = fresh.querySelector("#result h2")?.textContent ?? "";
}

/** A page with a form of its own marks the rest, so that what is typed stays. @param {HTMLElement} main */
function renewedPart(main) {
  const marked = main.querySelector("[data-renewed]");
  return marked instanceof HTMLElement ? marked : main;
}

/** A page that does not change asks less and less often. @param {number} pause @returns {Promise<void>} */
async function renew(pause) {
  const main = document.querySelector("main");
  if (!main?.hasAttribute("data-live")) return;
  await new Promise((resume) => setTimeout(resume, pause));
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  const freshMain = response?.ok ? new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main") : null;
  if (!freshMain) return renew(LONGEST_PAUSE_MS);
  localiseTimes(freshMain);
  main.toggleAttribute("data-live", freshMain.hasAttribute("data-live"));
  const shown = renewedPart(main);
  const fresh = renewedPart(freshMain);
  if (fresh.isEqualNode(shown)) return renew(Math.min(1.3 * pause, LONGEST_PAUSE_MS));
  replace(shown, fresh);
  return renew(FIRST_PAUSE_MS);
}

/** @param {HTMLElement} label */
function offerToReveal(label) {
  const passwords = label.closest("form")?.querySelectorAll("[type=password]") ?? [];
  const box = label.querySelector("input");
  box?.addEventListener("change", () => passwords.forEach((it) => it.setAttribute("type", box.checked ? "text" : "password")));
  label.hidden = false;
}

/** A second click would make the browser drop the answer to the first. @param {HTMLFormElement} form */
function ignoreSecondClick(form) {
  let sentAt = -Infinity;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < DOUBLE_CLICK_MS) event.preventDefault();
    else sentAt = event.timeStamp;
  });
  addEventListener("pageshow", () => (sentAt = -Infinity));
}

/** The browser asks before a page is left with typing in a form that is not being sent. @param {Element} form */
function guardTyping(form) {
  let isUnsent = false;
  form.addEventListener("input", () => (isUnsent = true));
  form.addEventListener("submit", () => (isUnsent = false));
  addEventListener("beforeunload", (event) => {
    if (isUnsent) event.preventDefault();
  });
}

/** A click on a line of a program starts a comment on it. @param {HTMLFormElement} form */
function offerToComment(form) {
  document.getElementById("files")?.addEventListener("click", ({ target }) => {
    const isSelecting = getSelection()?.isCollapsed === false;
    if (!(target instanceof HTMLSpanElement) || !target.parentElement || isSelecting) return;
    document.querySelector(".picked")?.classList.remove("picked");
    target.classList.add("picked");
    form.path.value = target.parentElement.dataset.path;
    form.line.value = [...target.parentElement.querySelectorAll("span")].indexOf(target) + 1;
    form.text.focus();
  });
}

for (const form of document.querySelectorAll("form#comment")) if (form instanceof HTMLFormElement) offerToComment(form);
for (const form of document.querySelectorAll("[data-at-once]")) if (form instanceof HTMLFormElement) form.submit();
for (const zone of document.querySelectorAll("[data-own-zone]")) {
  if (zone instanceof HTMLInputElement) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
}
for (const label of document.querySelectorAll(".reveal")) if (label instanceof HTMLElement) offerToReveal(label);
document.querySelectorAll("[data-guarded]").forEach(guardTyping);
document.querySelectorAll("form").forEach(ignoreSecondClick);
localiseTimes(document);
void renew(FIRST_PAUSE_MS);
