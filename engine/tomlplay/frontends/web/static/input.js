// Gives the keyboard, the pointer and gamepads to `View` in view.py.

const WHEEL_STEP = 50; // pixels of a touchpad's scrolling for one notch
const PADDING = "_".repeat(32); // before the caret, so that a phone's backspace has something to delete

export class Input {
  #view;
  #canvas;
  #field = document.getElementById("typing");
  #typed = PADDING;
  #wantsText = false;
  #scrolled = 0;
  #pads = new Map();

  /** `signal` ends the listening. */
  constructor(view, canvas, signal) {
    this.#view = view;
    this.#canvas = canvas;
    const on = (target, type, handler) => target.addEventListener(type, handler, { signal, passive: false });
    for (const target of [canvas, this.#field]) {
      on(target, "keydown", (event) => this.#keyDown(event));
      on(target, "keyup", (event) => this.#keyUp(event));
      on(target, "blur", ({ relatedTarget }) => [canvas, this.#field].includes(relatedTarget) || view.release_all());
    }
    navigator.keyboard?.getLayoutMap().then(
      (layout) => {
        if (!signal.aborted) for (const [code, text] of layout) view.learn_key(code, text);
      },
      () => {}, // a frame may be denied it
    );
    on(document, "paste", (event) => this.#paste(event));
    on(this.#field, "input", (event) => this.#readField(event.isComposing));
    on(this.#field, "compositionend", () => this.#readField(false));
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel", "pointerleave"]) {
      on(canvas, type, (event) => this.#point(event));
    }
    on(canvas, "click", () => this.#raiseKeyboard());
    for (const type of ["mousedown", "mouseup", "contextmenu"]) on(canvas, type, (event) => event.preventDefault());
    on(canvas, "wheel", (event) => this.#turnWheel(event));
  }

  get #hasFocus() {
    return [this.#canvas, this.#field].includes(document.activeElement);
  }

  focus() {
    (this.#wantsText ? this.#field : this.#canvas).focus({ preventScroll: true });
  }

  /** While a text field has the focus, so has a hidden one, which brings a phone's keyboard and input methods. */
  showKeyboard(on) {
    this.#wantsText = on;
    this.#clearField();
    if (this.#hasFocus) this.focus();
  }

  /** A phone shows its keyboard only for a focus that comes in a tap. */
  #raiseKeyboard() {
    if (this.#wantsText) this.#canvas.focus({ preventScroll: true });
    this.focus();
  }

  #keyDown(event) {
    if (event.isComposing || event.keyCode === 229) return;
    const { key, code } = event;
    const named = this.#view.key_down(key, code, event.shiftKey, event.repeat);
    const shortcut = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr comes as both
    const isText = [...key].length === 1 && !shortcut;
    if (isText) this.#view.type_text(key);
    const leaves = key === "F12" || (key === "Tab" && event.shiftKey) || (event.altKey && !isText && key !== "Alt");
    const forTools = /^F\d/.test(key) && event.ctrlKey;
    if (isText || forTools || (named && !shortcut && !leaves)) event.preventDefault();
  }

  #keyUp(event) {
    // macOS tells of no release while Command is down.
    if (event.key === "Meta") this.#view.release_all();
    else this.#view.release(event.code);
  }

  #paste(event) {
    if (!this.#hasFocus) return;
    event.preventDefault();
    this.#view.paste(event.clipboardData.getData("text"));
  }

  #clearField() {
    this.#field.value = this.#typed = PADDING;
    this.#field.setSelectionRange(PADDING.length, PADDING.length);
  }

  /** Such keyboards give no keys, only the field's new text. */
  #readField(composing) {
    const letters = (text) => Array.from(text.match(/\P{M}\p{M}*/gu) ?? []);
    const [before, now] = [letters(this.#typed), letters(this.#field.value)];
    let same = 0;
    while (same < before.length && before[same] === now[same]) same++;
    for (let count = before.length - same; count > 0; count--) this.#tap("backspace");
    const added = now.slice(same).join("");
    if (added) this.#view.type_text(added);
    if (added.includes("\n")) this.#tap("enter");
    this.#typed = this.#field.value;
    if (!composing) this.#clearField();
  }

  #tap(key) {
    this.#view.press("field", key);
    this.#view.release("field");
  }

  #point(event) {
    const canvas = this.#canvas;
    if (event.type === "pointerdown") {
      canvas.setPointerCapture(event.pointerId);
      this.focus();
    }
    // A finger on the on-screen controls may be the browser's primary pointer, so the first on the canvas counts.
    if (event.pointerType === "touch") {
      if (event.type === "pointerdown") this.finger ??= event.pointerId;
      if (event.pointerId !== this.finger) return;
      if (!event.buttons) this.finger = undefined;
    }
    if (event.type !== "pointercancel") {
      const box = canvas.getBoundingClientRect();
      this.at = [
        ((event.clientX - box.left) * canvas.width) / box.width,
        ((event.clientY - box.top) * canvas.height) / box.height,
      ];
    }
    this.#view.point(...this.at, event.buttons);
  }

  #turnWheel(event) {
    if (event.ctrlKey || !this.#hasFocus) return; // zooming, or scrolling the page round a frame
    event.preventDefault();
    this.#scrolled += event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : event.deltaY * WHEEL_STEP;
    if (Math.abs(this.#scrolled) >= WHEEL_STEP) {
      this.#view.turn_wheel(this.#scrolled < 0);
      this.#scrolled = 0;
    }
  }

  /** Gamepads have no events, so call this every frame. */
  pollGamepads() {
    const states = new Map([...this.#pads.keys()].map((index) => [index, "null"]));
    for (const pad of gamepads()) {
      if (pad) states.set(pad.index, JSON.stringify([pad.axes, pad.buttons.map((button) => button.value)]));
    }
    for (const [index, state] of states) {
      if (state !== this.#pads.get(index)) this.#view.gamepad(index, state);
    }
    this.#pads = states;
  }
}

function gamepads() {
  try {
    return navigator.getGamepads();
  } catch {
    return []; // a frame may be denied them
  }
}
