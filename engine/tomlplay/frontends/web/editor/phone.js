// Editing with an on-screen keyboard.

import { startCompletion } from "@codemirror/autocomplete";
import { redo, undo } from "@codemirror/commands";
import { activateHover } from "@codemirror/view";
import { element } from "./elements.js";

const SIGNS = `="'.,[]{}()_#`;

/** For `mousedown` on a button, or the keyboard would go and the button would move from under the finger. */
export const keepFocus = (event) => event.preventDefault();

/** What a phone has no key or pointer for, or hides two taps away. */
export function touchKeys(view) {
  const key = (text, onclick, ariaLabel = text) => element("button", { type: "button", onclick, ariaLabel }, text);
  const type = (sign) => {
    if (view.state.readOnly) return;
    view.dispatch(view.state.replaceSelection(sign), { scrollIntoView: true, userEvent: "input.type" });
  };
  return element(
    "div",
    { id: "keys", onmousedown: keepFocus },
    key("✓", () => view.contentDOM.blur(), "Done"),
    key("↶", () => undo(view), "Undo"),
    key("↷", () => redo(view), "Redo"),
    key("?", () => explain(view), "Explain"),
    key("…", () => startCompletion(view), "Suggest"),
    ...Array.from(SIGNS, (sign) => key(sign, () => type(sign))),
  );
}

/** Shows what hovering at the cursor would. */
function explain(view) {
  const { head } = view.state.selection.main;
  const side = /\w/.test(view.state.sliceDoc(head, head + 1)) ? 1 : -1;
  activateHover(view, head, side, { until: (change) => change.docChanged || Boolean(change.selection) });
}

/** Keeps the editor above the keyboard. */
export function followKeyboard(view) {
  // Safari lays its keyboard over the page, where other browsers shrink the page.
  visualViewport.addEventListener("resize", () => {
    const isCovered = view.hasFocus && visualViewport.scale === 1 && visualViewport.height < innerHeight - 1;
    document.body.style.height = isCovered ? `${visualViewport.height}px` : "";
    if (isCovered) scrollTo(0, 0);
  });
}
