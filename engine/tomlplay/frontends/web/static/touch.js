// The on-screen controls, as `touch_layout` in touch.py lays them out.

const WAYS = { right: [1, 0], left: [-1, 0], down: [0, 1], up: [0, -1] };
const DEAD_ZONE = 0.2; // of the pad's radius
const NEAR_ENOUGH = 0.5; // the cosine of the widest angle at which a direction counts; it leaves diagonals narrow

function element(parent, className, text = "") {
  return parent.appendChild(Object.assign(document.createElement("div"), { className, textContent: text }));
}

export class TouchControls {
  #view;
  #root = document.getElementById("touch");
  #pad = document.getElementById("pad");
  #buttons = document.getElementById("buttons");
  #menu = document.getElementById("menu");
  #layout = { pad: {}, buttons: [], menu: "" };
  #used = matchMedia("(pointer: coarse)").matches;
  #signal;

  /** They show on a device with no mouse, and on any other from the first touch. */
  constructor(view, signal) {
    this.#view = view;
    this.#signal = signal;
    const noteTouch = (event) => {
      this.#used ||= event.pointerType === "touch";
      this.#show();
    };
    window.addEventListener("pointerup", noteTouch, { signal });
    this.#track(this.#pad, (event) => this.#steer(event));
    this.#track(this.#menu, (event) => this.#hold(this.#menu, "menu", this.#layout.menu, event));
  }

  setLayout(layout) {
    for (const source of this.#sources()) this.#view.release(source);
    this.#layout = layout;
    this.#pad.replaceChildren();
    this.#buttons.replaceChildren();
    for (const way of Object.keys(layout.pad)) element(this.#pad, `way ${way}`);
    for (const { label, key } of layout.buttons) {
      const button = element(this.#buttons, "button", label);
      this.#track(button, (event) => this.#hold(button, `button ${key}`, key, event));
    }
    this.#buttons.classList.toggle("many", layout.buttons.length > 2);
    this.#show();
  }

  #sources() {
    return [...Object.keys(WAYS).map((way) => `pad ${way}`), ...this.#layout.buttons.map(({ key }) => `button ${key}`)];
  }

  #show() {
    const hasPad = this.#pad.childElementCount > 0;
    this.#pad.hidden = !hasPad;
    this.#root.hidden = !(this.#used && (hasPad || this.#layout.buttons.length));
    this.#menu.hidden = !(this.#used && this.#layout.menu);
    document.body.classList.toggle("touched", this.#used);
  }

  /** Calls `follow` with each event of a finger that came down on the target, and with null once it is lifted. */
  #track(target, follow) {
    let finger;
    const on = (type, handler) => target.addEventListener(type, handler, { signal: this.#signal });
    on("pointerdown", (event) => {
      event.preventDefault(); // or it would take the focus
      finger = event.pointerId;
      target.setPointerCapture(finger);
      follow(event);
    });
    on("pointermove", (event) => event.pointerId === finger && event.buttons && follow(event));
    // A target that is hidden meanwhile hears no more of its finger.
    for (const type of ["pointerup", "pointercancel"]) {
      window.addEventListener(type, (event) => event.pointerId === finger && follow(null), { signal: this.#signal });
    }
    on("contextmenu", (event) => event.preventDefault());
  }

  #hold(target, source, key, down) {
    target.classList.toggle("held", Boolean(down));
    if (down) this.#view.press(source, key);
    else this.#view.release(source);
  }

  #steer(event) {
    const box = this.#pad.getBoundingClientRect();
    const x = event ? (2 * (event.clientX - box.left)) / box.width - 1 : 0;
    const y = event ? (2 * (event.clientY - box.top)) / box.height - 1 : 0;
    const length = Math.hypot(x, y);
    for (const [way, key] of Object.entries(this.#layout.pad)) {
      const along = x * WAYS[way][0] + y * WAYS[way][1];
      const down = length > DEAD_ZONE && along > NEAR_ENOUGH * length;
      this.#hold(this.#pad.querySelector(`.${way}`), `pad ${way}`, key, down);
    }
  }
}
