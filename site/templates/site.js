// Shows times in the reader's own zone, and renews a page that waits for the judge.
"use strict";

const FIRST_PAUSE_MS = 300;
const LONGEST_PAUSE_MS = 3000;

/** @param {ParentNode} part */
function localiseTimes(part) {
  for (const time of part.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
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

/** A page that does not change asks less and less often. @param {number} pause @returns {Promise<void>} */
async function renew(pause) {
  const shown = document.querySelector("main");
  if (!shown?.hasAttribute("data-live")) return;
  await new Promise((resume) => setTimeout(resume, pause));
  const response = await fetch(location.href).catch(() => null);
  if (response?.redirected) return location.reload();
  const fresh = response?.ok ? new DOMParser().parseFromString(await response.text(), "text/html").querySelector("main") : null;
  if (fresh) localiseTimes(fresh);
  if (!fresh || fresh.isEqualNode(shown)) return renew(Math.min(1.3 * pause, LONGEST_PAUSE_MS));
  replace(shown, fresh);
  return renew(FIRST_PAUSE_MS);
}

localiseTimes(document);
void renew(FIRST_PAUSE_MS);
