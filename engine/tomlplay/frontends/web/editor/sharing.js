// Share and Download.

import { button, element } from "./elements.js";

export class Sharing {
  #ask;
  #addressOf;
  #answer = {};
  #title = element("input", { id: "mod-title", maxLength: 60, placeholder: "Remix", onchange: () => this.#prepare() });
  #link = element("input", { id: "link", readOnly: true, onfocus: () => this.#link.select() });
  #said = element("p", { id: "shared", role: "status" });
  #linkRow = element("label", {}, "Link", this.#link);
  #copy = button("copy", "Copy link", () => this.#copyLink());
  #send = button("send", "Send…", () => navigator.share({ url: this.#link.value }).catch(() => {}));
  #save = button("save", "Download", () => this.#saveFile());
  #buttons = [this.#copy, this.#send, this.#save, button("shared-close", "Close", () => this.dialog.close())];
  dialog = element(
    "dialog",
    { id: "sharing", ariaLabel: "Share your mod" },
    element("h2", { tabIndex: -1, autofocus: true }, "Your changes, as a mod"),
    element("label", {}, "Name", this.#title),
    this.#linkRow,
    element("div", { className: "row" }, ...this.#buttons),
    this.#said, // last, so that no button moves when it changes
  );

  /** `ask(title)` gives the answer of `Editor.share`, and `addressOf` makes a link of its code. */
  constructor(ask, addressOf) {
    this.#ask = ask;
    this.#addressOf = addressOf;
  }

  share() {
    this.#open();
    if (this.#answer.link) this.#copyLink();
  }

  download() {
    this.#open();
    if (this.#answer.file) this.#saveFile();
  }

  #open() {
    this.#prepare();
    this.dialog.showModal();
  }

  #prepare() {
    this.#answer = this.#ask(this.#title.value);
    const { link, file, title, error = "" } = this.#answer;
    this.#title.placeholder = title;
    this.#link.value = link ? this.#addressOf(link) : "";
    this.#linkRow.hidden = this.#copy.hidden = !link;
    this.#send.hidden = !(link && navigator.share);
    this.#save.hidden = this.#title.parentNode.hidden = !file;
    this.#said.textContent = error;
  }

  async #copyLink() {
    const reach =
      location.hostname === "127.0.0.1" ? " It opens only on this computer, until you publish the game." : "";
    const about = `It holds the whole mod, and nothing is uploaded.${reach}`;
    try {
      await navigator.clipboard.writeText(this.#link.value);
      this.#said.textContent = `The link is copied. ${about}`;
    } catch {
      this.#link.focus();
      this.#said.textContent = `Copy the link above. ${about}`;
    }
  }

  #saveFile() {
    const { name, base64, command } = this.#answer.file;
    const content = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    element("a", { download: name, href: URL.createObjectURL(new Blob([content])) }).click();
    this.#said.replaceChildren("To play it on a desktop: ", element("code", {}, command));
  }
}
