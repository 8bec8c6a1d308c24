// The form in which a program is written: several files, a draft that outlives the page, and Run.
"use strict";

const NO_ANSWER = "It was not run: the connection is down, or you are signed out. Your program is still here. "
  + "Sign in again in another tab if need be, and try again.";

/** @param {string} text @param {() => void} onClick */
function makeButton(text, onClick) {
  const button = makeElement("button", "plain", text);
  button.type = "button";
  button.addEventListener("click", onClick);
  return button;
}

/** @param {Element} file a .source-file */
function partsOfFile(file) {
  return {
    area: /** @type {HTMLTextAreaElement} */ (file.querySelector("textarea")),
    name: /** @type {HTMLInputElement} */ (file.querySelector(".file-name input")),
    nameLabel: /** @type {HTMLLabelElement} */ (file.querySelector(".file-name")),
  };
}

/** What to show for a run. @param {string} address @param {FormData} body @returns {Promise<Node[]>} */
async function fetchRun(address, body) {
  const html = await fetch(address, { method: "POST", body }).then((response) => response.text()).catch(() => "");
  const answer = new DOMParser().parseFromString(html, "text/html");
  const error = answer.querySelector("main > .error");
  const ran = answer.getElementById("ran");
  if (ran && !error) return [...ran.childNodes];
  return [makeElement("p", "error", error?.textContent ?? NO_ANSWER)];
}

class ProgramForm {
  addButton = makeButton("Add a file", () => this.addFileByHand());
  isRunning = false;
  saveRequest = 0;

  /** @param {HTMLFormElement} form @param {HTMLElement} sources */
  constructor(form, sources) {
    this.form = form;
    this.sources = sources;
    this.runButton = /** @type {HTMLButtonElement | null} */ (form.querySelector("#run"));
    this.pristineFile = this.files()[0].cloneNode(true);
    this.addButton.id = "add-file";
    sources.after(this.addButton);
    this.restoreDraft();
    this.files().forEach((file) => this.enhance(file));
    this.renumber();
    this.watchChosenFiles();
    sources.addEventListener("input", () => {
      clearTimeout(this.saveRequest); // An edit of many lines fires an event for each, and one save will do.
      this.saveRequest = setTimeout(() => this.saveDraft());
    });
    this.runButton?.addEventListener("click", (event) => {
      event.preventDefault(); // So that there is no submit, which would make site.js ignore the next one.
      void this.run();
    });
  }

  files() {
    return [...this.sources.querySelectorAll(".source-file")];
  }

  appendFile() {
    const file = /** @type {Element} */ (this.pristineFile.cloneNode(true));
    for (const field of [partsOfFile(file).area, partsOfFile(file).name]) {
      field.removeAttribute("id");
      field.value = "";
    }
    return this.sources.appendChild(file);
  }

  /** @param {Element} file */
  enhance(file) {
    const { area, name, nameLabel } = partsOfFile(file);
    void new CodeEditor(area, { fileName: name, run: this.runButton ? () => void this.run() : undefined });
    name.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && !event.isComposing) event.preventDefault();
    });
    if (file === this.files()[0]) return;
    name.required = true;
    const remove = makeButton("", () => this.removeFile(file));
    remove.classList.add("remove-file");
    nameLabel.after(remove);
  }

  /** Leaves no gaps in the fields' names, and gives each file labels that a screen reader can tell apart. */
  renumber() {
    const [first, ...added] = this.files();
    partsOfFile(first).nameLabel.hidden = added.length === 0 && !partsOfFile(first).name.value;
    added.forEach((file, index) => {
      const { area, name, nameLabel } = partsOfFile(file);
      area.name = `source-${index + 1}`;
      name.name = `name-${index + 1}`;
      area.labels[0].textContent = `File ${index + 2}`;
      nameLabel.firstChild?.replaceWith(`Name of file ${index + 2} `);
      file.querySelector(".remove-file")?.replaceChildren(`Remove file ${index + 2}`);
    });
  }

  addFileByHand() {
    const file = this.appendFile();
    this.enhance(file);
    this.renumber();
    partsOfFile(file).area.focus();
  }

  /** @param {Element} file */
  removeFile(file) {
    const { area, name } = partsOfFile(file);
    if (area.value.trim() && !confirm(`Remove ${name.value || "this file"} and what is written in it?`)) return;
    file.remove();
    this.renumber();
    this.saveDraft();
    this.addButton.focus();
  }

  saveDraft() {
    const draft = this.files().map(partsOfFile).map(({ area, name }) => ({ name: name.value, source: area.value }));
    try {
      if (this.form.dataset.draft) localStorage.setItem(this.form.dataset.draft, JSON.stringify(draft));
    } catch {
      // Storage is full or forbidden. The form works without it.
    }
  }

  /** @returns {{ name: string, source: string }[]} */
  readDraft() {
    try {
      const draft = JSON.parse(localStorage.getItem(this.form.dataset.draft ?? "") ?? "[]");
      return [...draft].filter((file) => typeof file.name === "string" && typeof file.source === "string");
    } catch {
      return [];
    }
  }

  restoreDraft() {
    // What the server sent wins. It is told by defaultValue, since after Back a browser refills only the first file.
    if (this.files().some((file) => partsOfFile(file).area.defaultValue.trim())) return;
    this.readDraft().forEach((saved, index) => {
      const { area, name } = partsOfFile(this.files()[index] ?? this.appendFile());
      area.value ||= saved.source;
      name.value ||= saved.name;
      area.setSelectionRange(0, 0);
    });
  }

  /** The server refuses typed and chosen files together, and a disabled field is not sent. */
  watchChosenFiles() {
    const chooser = this.form.querySelector("input[type=file]");
    if (!(chooser instanceof HTMLInputElement)) return;
    const notice = makeElement("div", "");
    notice.id = "files-chosen";
    notice.role = "status";
    (chooser.closest("label") ?? chooser).after(notice);
    const goBack = makeButton("Go back to the editor", () => {
      chooser.value = "";
      update();
      partsOfFile(this.files()[0]).area.focus();
    });
    const message = makeElement("p", "caution", "The chosen files will be sent, not the text in the editor. ");
    message.append(goBack);
    const update = () => {
      const isChosen = Boolean(chooser.files?.length);
      const fields = [...this.sources.querySelectorAll("textarea, input, button"), this.addButton];
      for (const field of fields) field.toggleAttribute("disabled", isChosen);
      notice.replaceChildren(isChosen ? message : "");
    };
    chooser.addEventListener("change", update);
    addEventListener("pageshow", update); // After Back, the browser may have chosen the files again.
  }

  async run() {
    const ran = this.form.querySelector("#ran");
    if (!this.runButton || !ran || this.isRunning || !this.form.reportValidity()) return;
    this.runButton.closest("details")?.setAttribute("open", "");
    this.isRunning = true;
    ran.replaceChildren(makeElement("p", "faint", "Running…"));
    ran.replaceChildren(...(await fetchRun(this.runButton.formAction, new FormData(this.form))));
    this.isRunning = false;
  }
}

for (const sources of document.querySelectorAll("form#program #sources")) {
  const form = sources.closest("form");
  if (form && sources instanceof HTMLElement) void new ProgramForm(form, sources);
}
