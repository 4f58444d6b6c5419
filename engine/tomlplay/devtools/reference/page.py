"""The reference manual, made from the declarations."""

import inspect
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from tomlplay.base.limits import Limits
from tomlplay.base.paths import BUNDLED
from tomlplay.devtools.reference.api import api_page
from tomlplay.devtools.reference.descriptions import descriptions
from tomlplay.devtools.reference.schema import INCLUDE, MOD, flowed, schema_json, summary
from tomlplay.devtools.show import literal
from tomlplay.ecs.registry import Function, Lifetime, Registry
from tomlplay.input import keys
from tomlplay.language.checking.calls import FORMS
from tomlplay.language.checking.methods import METHODS
from tomlplay.language.library import maths
from tomlplay.language.library.signatures import signature_of
from tomlplay.loading.checking import shapes
from tomlplay.loading.merging.mod_headers import MOD_KEYS
from tomlplay.runtime.plugins.finding import build_app
from tomlplay.schema import types
from tomlplay.schema.declarations import (
    REQUIRED,
    Field,
    bare_field,
    keys_of,
    value_type_of,
    whole_of,
)
from tomlplay.schema.types import ValueType

_OPENING = """\
# Reference

Every key, trigger, function, action and method. [The format](format.md) says how they fit together. A value may be an
expression in `{braces}`, and one item may stand for a list of one.

[Files](#files) · [Components](#components) · [Scene keys](#scene-keys) · [Top-level tables](#top-level-tables) ·
[Triggers](#triggers) · [Functions](#functions) · [Actions](#actions) · [Methods](#methods) · [Keys](#keys) ·
[Limits](#limits)

This page is generated from the engine's docstrings by `python -m tomlplay.devtools.reference`.
`tomlplay schema GAME --reference` prints it with a game's plugins added."""
_TYPE_NAMES = {
    types.TIMER: "seconds",
    types.CONDITION: "code: conditions",
    types.ACTIONS: "code: actions",
    types.EACH: "code: prefabs",
    types.VARIABLE: "code: a var",
    types.ANY: "any value",
    types.FONT: '`"regular"`, `"bold"`, `"display"`, or a TTF or OTF file',
}


def reference(app: Registry) -> str:
    return "\n\n".join(filter(None, _Page(app).parts())) + "\n"


def generated_files() -> dict[Path, str]:
    """What each generated file of a checkout should hold."""
    app, _ = build_app()
    return {
        BUNDLED / "docs" / "reference.md": reference(app),
        BUNDLED / "docs" / "api.md": api_page(),
        BUNDLED / "data" / "schema.json": schema_json(app),
    }


def _grid(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    def line(cells: Iterable[str]) -> str:
        return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"

    headings, lines = list(headings), [line(row) for row in rows]
    return "\n".join([line(headings), "|---" * len(headings) + "|", *lines]) if lines else ""


def _meanings(texts: dict[str, str]) -> str:
    return _grid(("Key", "Meaning"), ((f"`{key}`", text) for key, text in texts.items()))


def _default(field: Field) -> str:
    return "required" if field.default is REQUIRED else "" if field.default is None else f"`{literal(field.default)}`"


def _argument(name: str, default: Any) -> str:
    return name if default is inspect.Parameter.empty else f"{name}={'...' if default is None else literal(default)}"


def call_row(function: Function) -> tuple[str, str]:
    """How it is called, and the type that it gives."""
    signature = signature_of(function.run)
    arguments = ", ".join(_argument(each.name, each.default) for each in signature.parameters)
    arguments += ", var=value, ..." * signature.sets_scene_vars
    result = "group" if signature.result is None else signature.result.name
    return f"{function.name}({arguments})", "" if signature.result is types.NOTHING else result


def trigger_row(name: str, text: str) -> tuple[str, str]:
    """A trigger's docstring may open with how it is written, and a colon."""
    written, colon, rest = text.partition(": ")
    if colon and written.lstrip("`").startswith(name):
        return written if "`" in written else f"`{written}`", rest[:1].upper() + rest[1:]
    return f"`{name}`", text


def _methods() -> Iterator[str]:
    for owner, methods in METHODS.items():
        rows = ((f"`{owner}.{method.signature}`", method.description) for method in methods)
        yield _grid((f"Of a {owner}", "Meaning"), rows)


def _limits() -> str:
    texts, defaults = descriptions(Limits), asdict(Limits())
    rows = ((f"`{name.replace('_', '-')}`", f"{limit:,}", texts[name]) for name, limit in defaults.items())
    return _grid(("Name", "Limit", "Of"), rows)


class _Page:
    def __init__(self, app: Registry) -> None:
        self._app = app
        self._titles: dict[type, str] = {}
        """Where each table has been described. One that appears again is only pointed to."""

    def parts(self) -> Iterator[str]:
        yield _OPENING
        yield "## Files"
        yield _meanings({"include": INCLUDE, "mod": MOD} | shapes.TOP_KEYS)
        yield from self._declaration("game", shapes.GameTable)
        yield from ("### `mod`", _meanings(MOD_KEYS))
        yield from self._declaration("formulas.NAME", shapes.FormulaTable)
        yield from self._declaration("actions.NAME", shapes.ActionTable)
        yield from ("### `prefabs.NAME`", "These, and any [components](#components).", _meanings(shapes.PREFAB_KEYS))
        yield from ("### `scenes.NAME`", "These, and any [scene keys](#scene-keys).", _meanings(shapes.SCENE_KEYS))
        yield from self._declaration("view", shapes.ViewTable)
        yield from ("### `spawn.NAME`", "These, and components in place of the prefab's.", _meanings(shapes.SPAWN_KEYS))
        yield from self._declaration("rules.NAME", shapes.RuleTable)
        yield "## Components"
        components = {name: each for name, each in sorted(self._app.components.items()) if whole_of(each) is each}
        yield " · ".join(f"[{name}](#{name})" for name in components)
        for name, component in components.items():
            yield from self._declaration(name, component)
        yield from ("## Scene keys", *self._sections("scene"), "## Top-level tables", *self._sections("game"))
        yield from ("## Triggers", "What a rule's `on` can be.", self._triggers(), self._events())
        yield from ("## Functions", self._calls(actions=False))
        yield from ("## Actions", "For `do` only, beside assignments.", self._calls(actions=True))
        yield from ("## Methods", "Those that change a list or table are for `do` only.", *_methods())
        yield from ("## Keys", "The names for `input`, in any letter case.")
        devices = {"Keyboard": keys.KEYBOARD, "Mouse": keys.MOUSE, "Gamepad": keys.PAD}
        spelled = {
            device: [f"`` {key} ``" if key == "`" else f"`{key}`" for key in names] for device, names in devices.items()
        }
        yield _grid(("Device", "Keys"), ((device, " ".join(names)) for device, names in spelled.items()))
        yield from ("## Limits", "`--limit NAME=NUMBER` raises one.", _limits())

    def _sections(self, scope: Lifetime) -> Iterator[str]:
        for (own_scope, name), section in sorted(self._app.sections.items()):
            title = f"{name}.NAME" if section.named else name
            if own_scope == scope and section.declaration in self._titles:
                yield f"`{title}` is as `{self._titles[section.declaration]}` above, for the whole game."
            elif own_scope == scope:
                yield from self._declaration(title, section.declaration)

    def _declaration(self, title: str, declaration: type, depth: int = 3) -> Iterator[str]:
        self._titles[declaration] = title
        texts, inner = descriptions(declaration), dict[type, str]()
        yield f"{'#' * depth} `{title}`"
        yield summary(declaration)
        if field := bare_field(declaration):
            rows = [(f"`{title}`", self._type(field.type, title, inner), _default(field), texts.get("value", ""))]
        else:
            rows = [
                (f"`{name}`", self._bounded(field, f"{title}.{name}", inner), _default(field), texts.get(name, ""))
                for name, field in keys_of(declaration).items()
            ]
        yield _grid(("Key", "Type", "Default", "Meaning"), rows)
        if provided := getattr(declaration, "provides", None):
            yield f"Its expressions can read {', '.join(f'`{name}`' for name in provided)}."
        for table, path in inner.items():
            if table not in self._titles:
                yield from self._declaration(path, table, 4)

    def _bounded(self, field: Field, path: str, inner: dict[type, str]) -> str:
        name = self._type(field.type, path, inner)
        if field.bounds:
            low, high = field.bounds.low, field.bounds.high
            name += f", from {low:,g}" + (f" to {high:,g}" if high != float("inf") else "")
        return name + "; or text" * bool(field.naming)

    def _type(self, value_type: ValueType, path: str, inner: dict[type, str]) -> str:
        """Tables that are yet to be described are added to `inner`."""
        match value_type:
            case types.Fixed(shape=shape):
                return self._type(shape, path, inner)
            case types.OrName(numeric=numeric, named=named):
                return f"{self._type(numeric, path, inner)}; or {self._type(named, path, inner)}"
            case types.TableOf(declaration=declaration):
                known = self._titles.get(declaration) or inner.setdefault(declaration, path)
                return "table" if known == path else f"table like `{known}`"
            case types.MapOf(item=item):
                return f"named, each: {self._type(item, f'{path}.NAME', inner)}"
            case types.ListOf(item=item):
                return f"list, each: {self._type(item, path, inner)}"
            case types.Choice(choices=choices):
                return ", ".join(f"`{literal(choice)}`" for choice in choices)
        return _TYPE_NAMES.get(value_type, value_type.name)

    def _triggers(self) -> str:
        triggers = sorted(self._app.triggers.items())
        return _grid(("Trigger", "Matches"), (trigger_row(name, summary(trigger.build)) for name, trigger in triggers))

    def _events(self) -> str:
        rows = (
            (f"`{name}`", ", ".join(f"`{field}` ({value_type_of(hint).name})" for field, hint in fields.items()))
            for name, fields in sorted(self._app.events.items())
        )
        return _grid(("Event that a system sends", "Fields"), rows)

    def _calls(self, *, actions: bool) -> str:
        rows = [(form.signature, "", form.description) for form in FORMS.values() if form.action == actions]
        rows += [
            (*call_row(each), summary(each.run)) for each in self._app.functions.values() if each.action == actions
        ]
        for name, pure in {} if actions else maths.FUNCTIONS.items():
            result = f"{pure.result.name}{' or vector' * pure.on_vectors}"
            rows.append((f"{name}({', '.join(pure.parameters)})", result, pure.description))
        described = (
            (f"`{call}`", flowed(text) + (f" Gives: {result}." if result else "")) for call, result, text in rows
        )
        return _grid(("Action" if actions else "Function", "Meaning"), sorted(described))
