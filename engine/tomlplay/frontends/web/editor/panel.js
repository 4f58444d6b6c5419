// The editor beside the game: its files, its faults and its buttons.

import { EditorView } from "@codemirror/view";
import { changeTo, keepCursorInSight, showHighlights, showProblems, stateOf } from "./code.js";
import { button, element } from "./elements.js";
import { followKeyboard, keepFocus, touchKeys } from "./phone.js";
import { Sharing } from "./sharing.js";

// Python shares the page's one thread, so its slow steps wait for a pause in the typing, and longer in a large game.
const LEAST_PAUSE_MS = 400;
const MOST_PAUSE_MS = 1200;
const PAUSES_BEFORE_CHECK = 3;
const MOST_LISTED = 50;

export class Panel {
  isOpen = false;
  #modding;
  #storage;
  /** `Editor` in editor.py, for the game on screen. */
  #python = null;
  #seen = {};
  #files = new Map();
  #shown = null;
  #problems = [];
  #timer;
  #pause = LEAST_PAUSE_MS;
  #view = new EditorView();
  #chooser = element("select", { id: "file", ariaLabel: "File", onchange: () => this.#show(this.#chooser.value) });
  #revert = button("revert", "Revert", () => this.#revertFile(), "Put this file back as it was");
  #inspect = button("inspect", "Inspect", () => this.#useTool("inspect"), "Pause, rewind and look inside (F1)");
  #state = element("span", { id: "state", role: "status" });
  #list = element("div", { id: "problems", onmousedown: keepFocus });
  #root;

  constructor(modding, storage, addressOf) {
    this.#modding = modding;
    this.#storage = storage;
    const sharing = new Sharing((title) => JSON.parse(this.#python.share(title)), addressOf);
    const top = [
      this.#chooser,
      button("share", "Share", () => sharing.share(), "Put your changes in a link"),
      button("download", "Download", () => sharing.download(), "Save your changes as a mod for the desktop"),
      element(
        "button",
        { id: "close", type: "button", ariaLabel: "Close the editor", onclick: () => this.close() },
        "×",
      ),
    ];
    const restart = button("restart", "Restart", () => this.#useTool("restart"), "Start again with your changes");
    const zoom = button("zoom", "Zoom", () => document.body.classList.toggle("zoomed-out"));
    this.#root = element(
      "aside",
      { id: "editor", ariaLabel: "Editor", hidden: true },
      element("header", { className: "row" }, ...top),
      this.#view.dom,
      this.#list,
      element("footer", { className: "row" }, this.#state, this.#revert, zoom, restart, this.#inspect),
      touchKeys(this.#view),
      sharing.dialog,
    );
    document.body.append(this.#root);
    followKeyboard(this.#view);
    keepCursorInSight(this.#view);
  }

  open() {
    this.isOpen = true;
    this.#root.hidden = false;
    document.body.classList.add("editing");
    if (!matchMedia("(pointer: coarse)").matches) this.#view.focus();
  }

  close() {
    if (!this.isOpen) return;
    if (this.#seen.inspecting) this.#python.inspect();
    this.#timer = null;
    this.#python?.apply();
    this.isOpen = false;
    this.#root.hidden = true;
    document.body.classList.remove("editing", "inspecting");
    document.getElementById("screen").focus();
  }

  /** Keeps up with what `Modding.status` says. */
  follow(status) {
    if (!this.isOpen) return;
    if (!status.visit) return this.close();
    const before = this.#seen;
    this.#seen = status;
    if (status.visit !== before.visit) {
      this.#python?.destroy();
      this.#python = this.#modding.edit();
    }
    if (status.visit !== before.visit || status.revision !== before.revision)
      this.#readFiles(status.game !== before.game);
    else if (status.fault !== before.fault) this.#readProblems();
    this.#inspect.ariaPressed = status.inspecting;
    document.body.classList.toggle("inspecting", status.inspecting);
    document.body.style.setProperty("--aspect", status.aspect);
  }

  #readFiles(isNewGame) {
    const files = JSON.parse(this.#python.files());
    if (this.#shown) this.#shown.state = this.#view.state;
    const earlier = isNewGame ? new Map() : this.#files;
    const name = earlier.has(this.#shown?.name) ? this.#shown.name : "";
    this.#files = new Map(files.map((file) => [file.name, file]));
    for (const file of files) {
      const state = earlier.get(file.name)?.state ?? this.#newState(file);
      file.state = state.update(changeTo(state, file.text)).state;
    }
    const options = (files) => files.map(({ name }) => element("option", { value: name }, name));
    const shared = options(files.filter((file) => file.original === undefined));
    this.#chooser.replaceChildren(
      ...options(files.filter((file) => file.original !== undefined)),
      ...(shared.length ? [element("optgroup", { label: "Shared, and read-only" }, ...shared)] : []),
    );
    this.#shown = null;
    this.#problems = [];
    this.#show(this.#files.has(name) ? name : (files.find((file) => file.first) ?? files[0]).name);
    this.#storage.push();
    this.#applySoon(0);
  }

  #newState(file) {
    const { name } = file;
    const ask = (method, offset) => JSON.parse(this.#python[method](name, offset));
    return stateOf(file, ask, (text) => {
      this.#python.edit(name, text);
      this.#storage.push();
      this.#files.get(name).text = text;
      this.#problems = this.#problems.filter((problem) => problem.file !== name);
      this.#markEdited();
      this.#applySoon(this.#pause);
    });
  }

  #show(name) {
    if (this.#shown) this.#shown.state = this.#view.state;
    this.#shown = this.#files.get(name);
    this.#chooser.value = name;
    this.#view.setState(this.#shown.state);
    this.#view.dispatch({ effects: EditorView.scrollIntoView(this.#view.state.selection.main.head, { y: "center" }) });
    this.#markEdited();
    this.#markText();
  }

  #markEdited() {
    const isEdited = ({ text, original = text }) => text !== original;
    for (const option of this.#chooser.options) {
      option.textContent = option.value + (isEdited(this.#files.get(option.value)) ? " •" : "");
    }
    this.#revert.disabled = !isEdited(this.#shown);
  }

  #markText() {
    const { name } = this.#shown;
    showProblems(
      this.#view,
      this.#problems.filter((problem) => problem.file === name),
    );
    showHighlights(this.#view, JSON.parse(this.#python.highlights(name)));
  }

  #revertFile() {
    this.#view.dispatch(changeTo(this.#view.state, this.#shown.original));
  }

  #applySoon(delay) {
    this.#state.textContent = "Checking…";
    this.#later(delay, () => {
      const start = performance.now();
      this.#python.apply();
      this.#pause = Math.min(Math.max(performance.now() - start, LEAST_PAUSE_MS), MOST_PAUSE_MS);
      this.#readProblems();
      this.#checkSoon(delay * PAUSES_BEFORE_CHECK);
    });
  }

  /** It would hold up the game, so it also waits while that is being played. */
  #checkSoon(delay) {
    this.#later(delay, () => {
      if (delay && document.activeElement.closest("#player")) return this.#checkSoon(delay);
      this.#python.check();
      this.#readProblems();
    });
  }

  #later(delay, work) {
    clearTimeout(this.#timer);
    // After a frame, so that what has been typed shows first.
    const timer = setTimeout(
      () => requestAnimationFrame(() => setTimeout(() => timer === this.#timer && work())),
      delay,
    );
    this.#timer = timer;
  }

  #readProblems() {
    this.#problems = JSON.parse(this.#python.problems());
    const errors = this.#problems.filter(({ severity }) => severity === "error").length;
    this.#state.textContent = errors ? `${errors} ${errors > 1 ? "faults" : "fault"}` : "No faults";
    if (this.#storage.isLossy) this.#state.textContent += ". This browser keeps no edits, so download them.";
    this.#list.replaceChildren(...this.#problems.slice(0, MOST_LISTED).map((problem) => this.#rowOf(problem)));
    this.#markText();
  }

  #rowOf(problem) {
    const { file, line, from, severity, message, fixes } = problem;
    const go = () => {
      if (file !== this.#shown.name) this.#show(file);
      const anchor = Math.min(from, this.#view.state.doc.length);
      this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
      this.#view.focus();
    };
    const fix = ({ title, edits }) => {
      const mend = () => {
        go();
        if (this.#problems.includes(problem)) this.#view.dispatch({ changes: edits });
      };
      return element("button", { type: "button", className: "fix", onclick: mend }, title);
    };
    const said = element("button", { type: "button", onclick: go }, element("b", {}, `${file}:${line} `), message);
    return element("div", { className: severity }, said, ...fixes.map(fix));
  }

  #useTool(name) {
    const again = document.getElementById("again");
    if (again.offsetParent) return again.click(); // the game has ended
    this.#python.apply();
    this.#python[name]();
    document.getElementById("screen").focus();
  }
}
