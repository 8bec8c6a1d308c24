// Sorts the grid, and opens a student's details. Everything shown was escaped when the page was written.
"use strict";

const grid = /** @type {HTMLTableElement} */ (document.getElementById("grid"));
const dialog = /** @type {HTMLDialogElement} */ (document.querySelector("dialog"));
const collator = new Intl.Collator(undefined, { numeric: true });

/** @param {HTMLTableCellElement} heading */
function sortBy(heading) {
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  grid.querySelectorAll("[aria-sort]").forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const isNumber = heading.classList.contains("number");
  const rows = Array.from(grid.tBodies[0].rows, (row) => ({ row, text: row.cells[heading.cellIndex].textContent?.trim() ?? "" }));
  /** @param {string} text */
  const value = (text) => (text === "" ? -Number.MAX_VALUE : Number(text));
  rows.sort((a, b) => direction * (isNumber ? value(a.text) - value(b.text) : collator.compare(a.text, b.text)));
  rows.forEach(({ row }) => grid.tBodies[0].append(row));
}

/** @param {string} student */
function showDetails(student) {
  const template = /** @type {HTMLTemplateElement} */ (document.getElementById(`student-${student}`));
  document.getElementById("details")?.replaceChildren(template.content.cloneNode(true));
  dialog.showModal();
  dialog.scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const heading = target.closest("#grid thead th");
  const student = target.closest("[data-student]")?.getAttribute("data-student");
  if (heading instanceof HTMLTableCellElement) sortBy(heading);
  if (student) showDetails(student);
});
