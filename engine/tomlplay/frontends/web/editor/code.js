// CodeMirror, set up for a game's files. What it says about them comes from `Editor` in editor.py.

import { acceptCompletion, autocompletion, closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { toml } from "@codemirror/legacy-modes";
import { lintGutter, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { highlightSelectionMatches, searchKeymap } from "@codemirror/search";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, highlightActiveLine, hoverTooltip, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { element, prose } from "./elements.js";

const ICONS = { key: "property", field: "property", prefab: "class", value: "enum", color: "enum", file: "text" };
const BRACKETS = EditorState.languageData.of(() => [{ closeBrackets: { before: `)]}"',` } }]);

const LONG_SELECTION = 200; // characters

/** Chromium's own way of typing over a selection takes time and memory by the square of its coloured pieces. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    const { from, to } = view.state.selection.main;
    if (inputType !== "insertText" || !data || to - from < LONG_SELECTION || view.state.readOnly) return false;
    view.dispatch(view.state.replaceSelection(data), { scrollIntoView: true, userEvent: "input.type" });
    return true;
  },
});

const setHighlights = StateEffect.define();
const highlights = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((each) => each.is(setHighlights))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

/** `ask(method, ...arguments)` gives the answer for this file, and `onEdit` gets its new text. */
export function stateOf(file, ask, onEdit) {
  const isToml = file.name.toLowerCase().endsWith(".toml");
  const isEditable = file.original !== undefined;
  return EditorState.create({
    doc: file.text,
    extensions: [
      lineNumbers(),
      lintGutter(),
      history(),
      highlights,
      highlightActiveLine(),
      highlightSelectionMatches(),
      bracketMatching(),
      typingOverSelection,
      EditorView.darkTheme.of(true),
      EditorView.contentAttributes.of({ "aria-label": file.name }),
      EditorState.readOnly.of(!isEditable),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onEdit(state.doc.toString())),
      keymap.of([
        { key: "Tab", run: acceptCompletion },
        { key: "Mod-s", run: () => true }, // every change is kept already
        ...[closeBracketsKeymap, defaultKeymap, searchKeymap, historyKeymap, lintKeymap].flat(),
      ]),
      isToml ? [EditorView.lineWrapping, StreamLanguage.define(toml), syntaxHighlighting(classHighlighter)] : [],
      isToml && isEditable ? [closeBrackets(), BRACKETS, completion(ask), hover(ask)] : [],
    ],
  });
}

function completion(ask) {
  const source = (context) => {
    if (!context.explicit && !context.matchBefore(/[A-Za-z_][\w/-]*|[A-Za-z_)\]]\.|[({]/)) return null;
    const { from, to, options } = ask("complete", context.pos);
    const shown = options.map(({ about, type, ...option }, index) => ({
      ...option,
      type: ICONS[type] ?? type,
      boost: -index / options.length,
      apply: (view, _, start) => {
        const changes = { from: start, to: view.state.selection.main.head + to - context.pos, insert: option.apply };
        view.dispatch({ changes, selection: { anchor: start + option.apply.length }, userEvent: "input.complete" });
      },
      info: about ? () => prose(about) : undefined,
    }));
    return { from, options: shown };
  };
  return autocompletion({ override: [source] });
}

function hover(ask) {
  return hoverTooltip(
    (_, offset) => {
      const found = ask("hover", offset);
      if (!found) return null;
      const { from, to, title, about, origins } = found;
      const parts = [element("pre", {}, title), about && prose(about), origins && element("pre", {}, origins)];
      return { pos: from, end: to, create: () => ({ dom: element("div", { className: "about" }, ...parts) }) };
    },
    { hideOnChange: true },
  );
}

/** A cursor that is in sight stays so when a keyboard or a list of faults takes the editor's room. */
export function keepCursorInSight(view) {
  let height = 0;
  new ResizeObserver(([{ contentRect }]) => {
    const { head } = view.state.selection.main;
    const below = view.coordsAtPos(head)?.top - view.dom.getBoundingClientRect().top;
    if (view.hasFocus && below > 0 && below < height) view.dispatch({ effects: EditorView.scrollIntoView(head) });
    height = contentRect.height;
  }).observe(view.dom);
}

export function showProblems(view, problems) {
  view.dispatch(setDiagnostics(view.state, problems));
}

export function showHighlights(view, found) {
  const marks = found.map(({ from, to, style }) => Decoration.mark({ class: `code-${style}` }).range(from, to));
  view.dispatch({ effects: setHighlights.of(Decoration.set(marks, true)) });
}

/** The change, which can be undone, that gives a state this text. It leaves alone what is the same at both ends. */
export function changeTo(state, text) {
  const old = state.doc.toString();
  let [from, kept] = [0, 0];
  const shorter = Math.min(old.length, text.length);
  while (from < shorter && old[from] === text[from]) from++;
  while (kept < shorter - from && old.at(-1 - kept) === text.at(-1 - kept)) kept++;
  return { changes: old === text ? [] : { from, to: old.length - kept, insert: text.slice(from, text.length - kept) } };
}
