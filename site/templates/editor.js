// A code editor: a native textarea, which keeps undo, input methods and screen readers right, over a coloured copy.
"use strict";

const LONGEST_COLOURED_TEXT = 200_000;
const INDENT_WIDTH = 4;
const SPARE_LINES = 10;
let editorsMade = 0;

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {string} className */
function makeElement(tag, className, text = "") {
  const element = document.createElement(tag);
  element.className = className;
  element.textContent = text;
  return element;
}

/** @param {string} text @param {number} position */
function startOfLine(text, position) {
  return position === 0 ? 0 : text.lastIndexOf("\n", position - 1) + 1;
}

/** @param {string} line */
function indentationOf(line) {
  return line.slice(0, line.search(/[^ \t]|$/));
}

/** @param {string} line */
function outdented(line) {
  return line.replace(/^(?:\t| {1,4})/, "");
}

/** Comments the lines out or, if they all are, back in. @param {string[]} lines @param {string} mark */
function toggleComments(lines, mark) {
  const filled = lines.filter((line) => line.trim());
  if (filled.length === 0) return lines.map((line) => `${line}${mark} `);
  if (filled.every((line) => line.trimStart().startsWith(mark))) {
    return lines.map((line) => line.replace(new RegExp(`${mark} ?`), ""));
  }
  const column = filled.reduce((least, line) => Math.min(least, indentationOf(line).length), Infinity);
  return lines.map((line) => (line.trim() ? `${line.slice(0, column)}${mark} ${line.slice(column)}` : line));
}

/** @param {Token[]} tokens @param {Token[]} matched @param {number} start @param {number} end */
function colouredText(tokens, matched, start, end) {
  const coloured = document.createDocumentFragment();
  for (const token of tokens.filter((it) => it.start < end && it.start + it.text.length > start)) {
    const text = token.text.slice(Math.max(start - token.start, 0), end - token.start);
    const kind = matched.includes(token) ? "match" : token.kind;
    coloured.append(kind && kind !== "bracket" ? makeElement("span", `token-${kind}`, text) : text);
  }
  coloured.normalize(); // The width of each separate piece is rounded, so the fewer the better.
  return coloured;
}

class CodeEditor {
  copy = makeElement("div", "editor-copy");
  numbers = makeElement("div", "editor-numbers");
  position = makeElement("span", "editor-position");
  /** @type {Token[]} */
  tokens = [];
  /** The brackets to mark. @type {Token[]} */
  matched = [];
  /** @type {string[]} */
  lines = [];
  /** False on arriving by keyboard and after Escape, so that the editor is no trap. */
  tabIndents = false;
  isEditing = false;
  paintRequest = 0;

  /** @param {HTMLTextAreaElement} area @param {{ fileName?: HTMLInputElement, run?: () => void }} options */
  constructor(area, { fileName, run } = {}) {
    this.area = area;
    this.fileName = fileName;
    this.run = run;
    this.language = area.form?.querySelector("select[name=language]");
    this.box = makeElement("div", "editor");
    this.build();
    this.listen();
    this.paint();
  }

  build() {
    const { area, box } = this;
    editorsMade += 1;
    const keys = `Tab indents. Escape, then Tab, leaves. Ctrl+/ comments.${this.run ? " Ctrl+Enter runs." : ""}`;
    const hint = makeElement("span", "editor-hint", keys);
    hint.id = `editor-hint-${editorsMade}`;
    area.id ||= `editor-${editorsMade}`;
    area.wrap = "off";
    area.setAttribute("autocorrect", "off");
    area.setAttribute("aria-describedby", `${area.getAttribute("aria-describedby") ?? ""} ${hint.id}`.trim());
    for (const decoration of [this.copy, this.numbers]) {
      decoration.ariaHidden = "true";
      decoration.inert = true; // Or the browser's search would find each word twice.
    }
    // The textarea moves out of its label, so that the hint does not become part of its name.
    const label = area.closest("label");
    label?.setAttribute("for", area.id);
    (label ?? area).after(box);
    const sheet = makeElement("div", "editor-sheet");
    sheet.append(this.copy, area);
    const frame = makeElement("div", "editor-frame");
    frame.append(this.numbers, sheet);
    const footer = makeElement("p", "editor-footer");
    footer.append(hint, this.position);
    box.append(frame, footer);
  }

  listen() {
    const { area } = this;
    const repaint = () => this.paintSoon();
    for (const type of ["input", "change", "selectionchange", "keyup", "click"]) area.addEventListener(type, repaint);
    this.fileName?.addEventListener("input", repaint);
    this.language?.addEventListener("change", repaint);
    addEventListener("pageshow", repaint); // The browser may have put back what was typed.
    new ResizeObserver(repaint).observe(area);
    area.addEventListener("scroll", () => this.drawVisibleLines());
    // The browser breaks the line itself: only then does it scroll to the caret. Phones send no usable key, either.
    area.addEventListener("input", (event) => {
      const isLineBreak = event instanceof InputEvent && event.inputType === "insertLineBreak";
      if (isLineBreak && !this.isEditing) this.indentNewLine();
    });
    area.addEventListener("keydown", (event) => this.onKey(event));
    for (const type of ["pointerdown", "input"]) area.addEventListener(type, () => (this.tabIndents = true));
    // Going to another window is a blur too, but leaves the textarea active.
    area.addEventListener("blur", () => (this.tabIndents &&= document.activeElement === area));
    area.addEventListener("compositionstart", () => this.box.classList.add("composing"));
    area.addEventListener("compositionend", () => this.box.classList.remove("composing"));
  }

  /** The file name's (all of it, if it has no dot), then the chosen language's. */
  extensions() {
    const chosen = this.language?.querySelector("option:checked")?.getAttribute("data-extension");
    return [this.fileName?.value.trim().split(/[./]/).pop() ?? "", chosen ?? ""];
  }

  syntax() {
    return syntaxFor(this.extensions(), this.area.value);
  }

  /** One level of indentation: a tab where the file has them already, or its language insists. */
  level() {
    const wantsTabs = /^\t/m.test(this.area.value) || this.extensions().some((it) => /^(?:go|makefile)$/i.test(it));
    return wantsTabs ? "\t" : " ".repeat(INDENT_WIDTH);
  }

  paintSoon() {
    cancelAnimationFrame(this.paintRequest);
    this.paintRequest = requestAnimationFrame(() => this.paint());
  }

  paint() {
    const { value, selectionStart, selectionEnd, selectionDirection } = this.area;
    const caret = selectionDirection === "backward" ? selectionStart : selectionEnd;
    const linesToCaret = value.slice(0, caret).split("\n");
    const column = Array.from(linesToCaret[linesToCaret.length - 1]).length + 1;
    this.position.textContent = `Line ${linesToCaret.length}, column ${column}`;
    const tooLong = value.length > LONGEST_COLOURED_TEXT;
    this.box.classList.toggle("uncoloured", tooLong);
    this.lines = value.split("\n");
    this.tokens = tooLong ? [] : tokenise(value, this.syntax());
    this.matched = bracketsAt(this.tokens, caret);
    this.numbers.style.width = `calc(${Math.max(String(this.lines.length).length, 2)}ch + 1rem)`;
    this.drawVisibleLines();
  }

  /** Draws only what is in view, which keeps typing quick in a long program. */
  drawVisibleLines() {
    const { scrollLeft, scrollTop, scrollHeight, clientHeight } = this.area;
    const style = getComputedStyle(this.area);
    // Measured where it can be, because a zoomed browser rounds the height of a line, and the error adds up.
    const measured = (scrollHeight - 2 * parseFloat(style.paddingTop)) / this.lines.length;
    const lineHeight = scrollTop > 0 ? measured : parseFloat(style.lineHeight);
    const first = Math.max(Math.floor(scrollTop / lineHeight) - SPARE_LINES, 0);
    const visible = this.lines.slice(first, first + Math.ceil(clientHeight / lineHeight) + 2 * SPARE_LINES);
    const start = this.lines.slice(0, first).reduce((length, line) => length + line.length + 1, 0);
    const top = first * lineHeight - scrollTop;
    this.copy.replaceChildren(colouredText(this.tokens, this.matched, start, start + visible.join("\n").length));
    this.copy.style.inset = `${top}px auto auto ${-scrollLeft}px`;
    const numbers = makeElement("div", "", visible.map((_, index) => first + index + 1).join("\n"));
    numbers.style.top = `${top}px`;
    this.numbers.replaceChildren(numbers);
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    const isComposing = event.isComposing || event.keyCode === 229; // Safari tells only by the code.
    if (isComposing || this.area.readOnly || ["Shift", "Control", "Alt", "Meta"].includes(event.key)) return;
    if (event.key !== "Tab") this.tabIndents = event.key !== "Escape";
    const action = this.actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  }

  /** Nothing, if the key is the browser's to handle. @param {KeyboardEvent} event */
  actionFor({ key, ctrlKey, metaKey, altKey, shiftKey }) {
    const { value, selectionStart, selectionEnd } = this.area;
    const lineStart = startOfLine(value, selectionStart);
    const before = value.slice(lineStart, selectionStart);
    // Some keyboards type "}" and "/" with AltGr, which counts as Ctrl and Alt together.
    if ((ctrlKey || metaKey) && !altKey) {
      if (key === "/") return () => this.changeLines((lines) => toggleComments(lines, this.syntax().lineComment));
      return key === "Enter" ? this.run : undefined;
    }
    if (key === "}" && before && !before.trim()) return () => this.type(`${outdented(before)}}`, lineStart);
    if (key === "Backspace" && selectionStart === selectionEnd && /^ +$/.test(before)) {
      return () => this.type("", selectionStart - (before.length % INDENT_WIDTH || INDENT_WIDTH));
    }
    if (key !== "Tab" || altKey || !this.tabIndents) return undefined;
    if (shiftKey) return () => this.changeLines((lines) => lines.map(outdented));
    const level = this.level();
    if (selectionStart === selectionEnd) return () => this.type(level.slice(before.length % level.length));
    return () => this.changeLines((lines) => lines.map((line) => line && level + line));
  }

  indentNewLine() {
    const { value, selectionStart } = this.area;
    const lineAbove = value.slice(startOfLine(value, selectionStart - 1), selectionStart - 1);
    const code = tokenise(lineAbove, this.syntax()).filter((token) => token.kind !== "comment" && token.text.trim());
    const opensBlock = /[{([:]$/.test(code.at(-1)?.text.trimEnd() ?? "");
    const indentation = indentationOf(lineAbove) + (opensBlock ? this.level() : "");
    if (indentation) this.type(indentation);
    this.area.scrollLeft = 0;
  }

  /** Rewrites the lines that the selection touches. @param {(lines: string[]) => string[]} change */
  changeLines(change) {
    const { value, selectionStart, selectionEnd, selectionDirection } = this.area;
    const start = startOfLine(value, selectionStart);
    // A selection that ends just after a line break does not include the next line.
    const end = `${value}\n`.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
    const old = value.slice(start, end);
    const changed = change(old.split("\n")).join("\n");
    if (changed === old) return;
    this.type(changed, start, end);
    const newEnd = Math.max(start, selectionEnd + changed.length - old.length);
    this.area.setSelectionRange(selectionStart === selectionEnd ? newEnd : start, newEnd, selectionDirection);
  }

  /** Edits as if by typing: execCommand is deprecated, but nothing else keeps undo. @param {string} text */
  type(text, start = this.area.selectionStart, end = this.area.selectionEnd) {
    this.area.setSelectionRange(start, end);
    this.isEditing = true;
    const isDone = document.execCommand(text ? "insertText" : "delete", false, text);
    this.isEditing = false;
    if (isDone) return;
    this.area.setRangeText(text, start, end, "end");
    this.area.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

// Those in #sources are left to program.js, which knows their file names.
for (const area of document.querySelectorAll("textarea[data-editor]:not(#sources *)")) {
  if (area instanceof HTMLTextAreaElement) void new CodeEditor(area);
}
