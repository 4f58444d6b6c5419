// The Edit button, and the bar that says a mod is on. The editor itself is fetched when it is first opened.

import { addStyles, button, element } from "./elements.js";

const LINK_PREFIX = "#mod=";
const STATUS_MS = 200;

const stylesAdded = addStyles("modding.css");

/** Only if it differs, or a screen reader would read it again. */
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

export const linkInAddress = () =>
  location.hash.startsWith(LINK_PREFIX) ? location.hash.slice(LINK_PREFIX.length) : "";

export async function startModding(page, storage) {
  await stylesAdded;
  return new Modding(page, storage);
}

class Modding {
  #page;
  #storage;
  /** `Modding` in page.py. */
  #python;
  #panel = null;
  #link = linkInAddress();
  #edit = button("edit", "Edit", () => this.#toggle(), "Change this game, and share what you make");
  #banner = element("span", { id: "mod-text", role: "status" });
  #off = button("mod-off", "", () => this.#switchOff());
  #bar = element("div", { id: "mod", hidden: true }, this.#banner, this.#off);

  constructor(page, storage) {
    this.#page = page;
    this.#storage = storage;
    this.#python = page.app.modding;
    document.getElementById("tools").prepend(this.#edit);
    document.getElementById("player").prepend(this.#bar);
    window.addEventListener("hashchange", () => linkInAddress() !== this.#link && location.reload());
    window.addEventListener("beforeunload", (event) => this.status.edited && storage.isLossy && event.preventDefault());
    this.refresh();
    setInterval(() => document.hidden || this.refresh(), STATUS_MS);
  }

  refresh() {
    const status = JSON.parse(this.#python.status(Boolean(this.#panel?.isOpen)));
    this.status = status;
    this.#edit.hidden = !status.visit || Boolean(this.#panel?.isOpen);
    this.#bar.hidden = !status.banner;
    setText(this.#banner, status.banner);
    setText(this.#off, status.button);
    setText(this.#edit, status.edit);
    this.#panel?.follow(status);
  }

  async #toggle() {
    this.#page.showFullscreen(false);
    try {
      const [{ Panel }] = await Promise.all([import("./panel.js"), this.#panel || addStyles("panel.css")]);
      this.#panel ??= new Panel(this.#python, this.#storage, (code) => this.#address(LINK_PREFIX + code));
    } catch (error) {
      return this.#page.showNotice(`Could not load the editor (${error.message}). Check the connection, and reload.`);
    }
    this.#panel.open();
    this.refresh();
  }

  #address(hash) {
    return Object.assign(new URL(location.href), { hash }).href;
  }

  #switchOff() {
    this.#panel?.close();
    const mustRestart = this.#python.switch_off();
    this.#link = "";
    if (linkInAddress()) history.pushState(null, "", this.#address(""));
    if (mustRestart) this.#page.restart();
    this.#storage.push();
    this.refresh();
    document.getElementById("screen").focus();
  }
}
