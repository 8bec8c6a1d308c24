// Keeps a scoreboard current, pages through it on a projector, and reveals its frozen results.
"use strict";

const MOVE_MS = 700;
const SCREEN_MS = 10_000;
/** Over this time, the pages that must be fetched anew spread their requests. */
const SPREAD_MS = 1000;

/** @typedef {[place: number, look: string, main: string, note: string]} CellUpdate */
/** @typedef {[team: string, standing: number[], points: string, penalty: string, cells: CellUpdate[]]} RowUpdate */
/** @typedef {{ version: number, shape: string, is_whole: boolean, rows: RowUpdate[] }} BoardUpdate */

/** @returns {HTMLTableRowElement[]} */
function boardRows() {
  return [...document.querySelectorAll("tr")].filter((row) => row.dataset.team);
}

/** @param {Element} cell @param {CellUpdate} update */
function fillCell(cell, [, look, main, note]) {
  const part = (/** @type {string} */ tag, /** @type {string} */ text) => Object.assign(document.createElement(tag), { textContent: text });
  cell.className = `result ${look}`;
  cell.replaceChildren(...(look ? [part("b", main), part("small", note)] : []));
}

/** A board of one group lacks some of the teams. @param {RowUpdate[]} updates @param {boolean} isWhole */
function fillRows(updates, isWhole) {
  const rows = new Map(boardRows().map((row) => [row.dataset.team, row]));
  for (const [team, standing, points, penalty, cells] of updates) {
    const row = rows.get(team);
    if (!row) continue;
    row.dataset.standing = standing.join(" ");
    row.querySelector(".points")?.replaceChildren(points);
    row.querySelector(".penalty")?.replaceChildren(penalty);
    const shown = row.querySelectorAll(".result");
    if (isWhole) shown.forEach((cell) => fillCell(cell, [0, "", "", ""]));
    for (const cell of cells) fillCell(shown[cell[0]], cell);
  }
}

/** The server gives each row the numbers that rank it. Rows with the same numbers share a rank. */
function rankRows() {
  const entries = boardRows().map((row) => ({ row, top: row.offsetTop, key: (row.dataset.standing ?? "").split(" ").map(Number) }));
  /** @type {(one: typeof entries[0], other: typeof entries[0]) => number} */
  const compare = (one, other) => one.key.map((part, at) => part - other.key[at]).find(Boolean) ?? 0;
  const sorted = [...entries].sort((one, other) => compare(one, other) || Number(one.row.dataset.order) - Number(other.row.dataset.order));
  let rank = 1;
  sorted.forEach((entry, place) => {
    if (place > 0 && compare(sorted[place - 1], entry) !== 0) rank = place + 1;
    if (entry.row.cells[0].textContent !== String(rank)) entry.row.cells[0].textContent = String(rank);
  });
  if (sorted.every((entry, place) => entry === entries[place])) return;
  sorted[0].row.parentElement?.append(...sorted.map(({ row }) => row));
  if (matchMedia("(prefers-reduced-motion)").matches) return;
  const moves = sorted.map(({ row, top }) => ({ row, by: top - row.offsetTop })).filter(({ by }) => by !== 0);
  for (const { row, by } of moves) row.animate({ translate: [`0 ${by}px`, "0 0"] }, { duration: MOVE_MS, easing: "ease-in-out" });
}

function followBoard() {
  const shown = () => document.getElementById("board")?.dataset ?? {};
  let isFetching = false;
  const reconnect = listen(() => shown().updates ?? "", async (/** @type {BoardUpdate} */ update) => {
    if (isFetching) return;
    if (update.shape === shown().shape) {
      fillRows(update.rows, update.is_whole);
      return rankRows();
    }
    isFetching = true;
    await waitFor(SPREAD_MS * Math.random());
    const page = await fetchThisPage();
    const fresh = page?.getElementById("board");
    if (page && fresh) {
      takeClockOf(page);
      document.getElementById("board")?.replaceWith(fresh);
    }
    isFetching = false;
    reconnect();
  });
}

function turnScreen() {
  const isAtTheEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  scrollTo({ top: isAtTheEnd ? 0 : scrollY + 0.8 * innerHeight, behavior: "smooth" });
}

/** @param {RowUpdate[]} steps */
function holdCeremony(steps) {
  const frozen = boardRows().map((row) => row.outerHTML).join("");
  let taken = 0;
  const point = () => {
    document.querySelectorAll(".current, .next").forEach((it) => it.classList.remove("current", "next"));
    const step = steps[taken];
    const row = step ? boardRows().find((it) => it.dataset.team === step[0]) : boardRows()[0];
    row?.classList.add("current");
    if (step) row?.querySelectorAll(".result")[step[4][0][0]].classList.add("next");
    const words = step ? `${steps.length - taken} to go. Space or → shows the next.` : "That is the final scoreboard.";
    document.getElementById("progress")?.replaceChildren(words);
    // Its place in the layout, and not where it is in its move.
    const table = document.querySelector(".board")?.getBoundingClientRect().top ?? 0;
    scrollTo({ top: scrollY + table + (row?.offsetTop ?? 0) - 0.65 * innerHeight, behavior: "smooth" });
  };
  const goTo = (/** @type {number} */ wanted) => {
    if (wanted < 0 || wanted > steps.length) return;
    const body = document.querySelector(".board tbody");
    if (wanted < taken && body) body.innerHTML = frozen;
    fillRows(steps.slice(wanted < taken ? 0 : taken, wanted), false);
    taken = wanted;
    rankRows();
    point();
  };
  /** A presenter's clicker sends the keys that turn a page. @type {Record<string, number>} */
  const keys = { " ": 1, ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
  addEventListener("keydown", (event) => {
    if (!(event.key in keys)) return;
    event.preventDefault();
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    goTo(taken + keys[event.key]);
  });
  document.getElementById("next")?.addEventListener("click", () => goTo(taken + 1));
  document.getElementById("previous")?.addEventListener("click", () => goTo(taken - 1));
  point();
}

const boardData = document.getElementById("board")?.dataset;
if (boardData?.steps) holdCeremony(JSON.parse(boardData.steps));
if (boardData?.updates) followBoard();
if (boardData?.updates && document.body.classList.contains("projector")) setInterval(turnScreen, SCREEN_MS);
