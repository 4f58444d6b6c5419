// The page round the game: its frames, its size, and all that is shown outside the canvas.

import { Input } from "./input.js";
import { Mixer } from "./sound.js";
import { TouchControls } from "./touch.js";

const NOTICE_MS = 10000;

const byId = (id) => document.getElementById(id);

/** The value in one of `WebApp`'s answers. */
function answered(json) {
  const { value, error } = JSON.parse(json);
  if (error) throw Object.assign(new Error(error), { state: value });
  return value;
}

export class Page {
  mixer = new Mixer();
  /** `WebApp` in web_app.py, and its `View`. */
  app;
  view;
  #canvas;
  #storage;
  #input;
  #touch;
  #playing = null; // ends the listeners and the frames
  #size = [1, 1];
  #noticeTimer;

  constructor(graphics) {
    this.graphics = graphics;
    this.#canvas = graphics.canvas;
    this.#watchSize();
    byId("again").addEventListener("click", () => this.#open());
    byId("notice").addEventListener("click", () => this.showNotice(""));
    byId("fullscreen").hidden = !document.fullscreenEnabled;
    byId("fullscreen").addEventListener("click", () => {
      this.showFullscreen(!document.fullscreenElement);
      this.#input.focus();
    });
  }

  /** Shows the first frame, and goes on from there. */
  play(app, storage) {
    this.app = app;
    this.#storage = storage;
    this.#open();
    for (const button of document.querySelectorAll("#tools [aria-label]")) {
      button.title = button.ariaLabel = app.say(button.ariaLabel);
    }
  }

  /** Ends the game, if one is on, and shows the first stage afresh. */
  restart() {
    if (!this.#playing.signal.aborted) this.#close("");
    this.#open();
  }

  state() {
    return answered(this.app.state());
  }

  run(script) {
    return answered(this.app.run(String(script)));
  }

  #open() {
    this.graphics.reset();
    answered(this.app.open());
    this.view = this.app.view;
    this.#playing = new AbortController();
    const { signal } = this.#playing;
    this.#input = new Input(this.view, this.#canvas, signal);
    this.#touch = new TouchControls(this.view, signal);
    this.#listen(signal);
    byId("cover").hidden = true;
    byId("tools").hidden = false;
    this.#input.focus();
    this.mixer.resume();
    this.view.draw(...this.#fitCanvas());
    this.showNotice(byId("notice").textContent); // its time begins now
    const frame = () => {
      if (signal.aborted) return;
      requestAnimationFrame(frame);
      this.#frame();
    };
    requestAnimationFrame(frame);
  }

  #listen(signal) {
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal, capture: true });
    for (const type of ["keydown", "pointerdown", "pointerup", "touchend"]) on(window, type, () => this.mixer.resume());
    for (const type of ["focus", "blur"]) {
      on(window, type, ({ target }) => target === window && this.view.focus(type === "focus"));
    }
    // A browser ends a closing tab within half a second, ready or not, so the run is kept at each earlier sign.
    for (const type of ["blur", "beforeunload"])
      on(window, type, ({ target }) => target instanceof Element || this.#keepRun());
    on(document, "fullscreenchange", () => this.view.set_fullscreen(Boolean(document.fullscreenElement)));
    on(document, "visibilitychange", () => (document.hidden ? this.#suspend() : this.#resume()));
    on(window, "pagehide", (event) => (event.persisted ? this.#suspend() : this.#close("")));
    on(this.#canvas, "webglcontextlost", (event) => event.preventDefault()); // which asks for it back
    on(this.#canvas, "webglcontextrestored", () => {
      this.graphics.reset();
      this.view.start();
    });
  }

  #frame() {
    if (document.hidden || this.graphics.gl.isContextLost()) return;
    try {
      this.#input.pollGamepads();
      if (!this.view.frame(...this.#fitCanvas())) this.#close("Thanks for playing.");
    } catch (error) {
      console.error(error);
      this.#close(`The game has stopped: ${error.message.trim().split("\n").at(-1)}`);
    }
    this.#storage.push();
  }

  /** A hidden tab gets no frames, and a phone may end it without another word. */
  #suspend() {
    this.mixer.suspend();
    this.#keepRun();
  }

  #keepRun() {
    this.#storage.pull();
    this.view.suspend();
    this.#storage.push();
  }

  #resume() {
    this.#storage.pull();
    this.mixer.resume();
  }

  #close(message) {
    this.#playing.abort();
    byId("cover").hidden = byId("again").hidden = false;
    byId("progress").hidden = byId("tools").hidden = byId("touch").hidden = true;
    byId("message").textContent = this.app.say(message);
    byId("again").textContent = this.app.say("Play again");
    byId("again").focus();
    try {
      this.#storage.pull();
      this.view.close();
    } finally {
      this.#storage.push();
    }
  }

  #watchSize() {
    const observer = new ResizeObserver(([entry]) => {
      const [exact] = entry.devicePixelContentBoxSize ?? [];
      this.#size = exact && [exact.inlineSize, exact.blockSize];
    });
    try {
      observer.observe(this.#canvas, { box: "device-pixel-content-box" });
    } catch {
      this.#size = null; // Safari has no such box
    }
  }

  /** Gives the canvas a pixel for each of the screen's. */
  #fitCanvas() {
    const canvas = this.#canvas;
    const rough = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    // The exact size is out of date before the first layout, and wrong where a browser imitates a phone.
    const isExact = this.#size?.every((side, axis) => Math.abs(side - rough[axis]) <= devicePixelRatio);
    const [width, height] = (isExact ? this.#size : rough).map((side) => Math.max(side, 1));
    if (canvas.width !== width) canvas.width = width;
    if (canvas.height !== height) canvas.height = height;
    return [width, height];
  }

  /** The promise is kept once the browser has had a chance to show it. */
  showProgress(share) {
    byId("progress").value = share;
    return new Promise((resolve) => setTimeout(resolve));
  }

  showNotice(text) {
    Object.assign(byId("notice"), { textContent: this.view ? this.app.say(text) : text, hidden: !text });
    clearTimeout(this.#noticeTimer);
    if (text && this.view) this.#noticeTimer = setTimeout(() => this.showNotice(""), NOTICE_MS);
  }

  showTitle(title) {
    document.title = title;
  }

  async showFullscreen(on) {
    if (on === Boolean(document.fullscreenElement)) return;
    try {
      await (on ? byId("player").requestFullscreen() : document.exitFullscreen());
      await navigator.keyboard?.lock(["Escape"]).catch(() => {}); // a short press is then the game's
    } catch {
      await null; // Python is still in the call that asked
      this.view.set_fullscreen(Boolean(document.fullscreenElement));
    }
  }

  showKeyboard(on) {
    this.#input.showKeyboard(on);
  }

  showControls(layout) {
    this.#touch.setLayout(JSON.parse(layout));
  }
}
