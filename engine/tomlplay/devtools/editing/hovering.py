"""What a name or a key is, and where its value comes from."""

import re
from pathlib import PurePath
from typing import NamedTuple

from tomlplay.devtools.editing import builtins, shapes
from tomlplay.devtools.editing.definitions import defining_keys
from tomlplay.devtools.editing.describing import comment_on, own_signature, plain_markdown, shortened, type_name
from tomlplay.devtools.editing.files import File, Range
from tomlplay.devtools.editing.model import SECTIONS, Model
from tomlplay.devtools.editing.recording import GAME, Symbol
from tomlplay.devtools.editing.repairing import Cursor
from tomlplay.devtools.editing.scanning import Token
from tomlplay.devtools.editing.signatures import signature_at
from tomlplay.devtools.show import dotted, edit_verb, inline, literal
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.schema.declarations import REQUIRED
from tomlplay.schema.types import ValueType

_MOST_DEFINITIONS = 4  # that are shown of a name which several prefabs or scenes define


class Hover(NamedTuple):
    range: Range
    title: str
    """A name with its type, or a signature."""
    about: str = ""
    """In Markdown."""
    origins: tuple[str, ...] = ()
    """Lines of TOML, with each value that it has had, oldest first, and where that is written."""

    @property
    def markdown(self) -> str:
        parts = _fenced(self.title, "python"), self.about, _fenced("\n".join(self.origins), "toml")
        return "\n\n".join(filter(None, parts))


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return text and f"{fence}{language}\n{text}\n{fence}"


def _titled(name: str, kind: str) -> str:
    return f"{name}: {kind}" if kind else name


def _origins(keys: KeyPath, node: Node) -> list[str]:
    def where(step: Node) -> str:
        place = step.edit_place or step.place
        return f"{'/'.join(PurePath(place.source.name).parts[-2:])}:{place.line}"

    if isinstance(node.value, dict):
        return [f"[{dotted(keys)}]  # {where(node)}"]
    return [
        f"{dotted(keys)} = {shortened(inline(step, keys))}  # {where(step)}{f', {verb}' if verb else ''}"
        for step, verb in ((step, edit_verb(step)) for step in node.history())
    ]


def hover_on_symbol(model: Model, where: Range, symbol: Symbol, value_type: ValueType | None) -> Hover | None:
    (category, name, owners), app = symbol, model.game.app
    owner = str(min(owners, key=str, default=""))
    if category in ("function", "trigger", "method"):
        known = {
            "function": builtins.functions(app),
            "trigger": builtins.triggers(app),
            "method": builtins.methods(owner),
        }
        return Hover(where, found.label, found.about) if (found := known[category].get(name)) else None
    if category == "engine":
        return Hover(where, _titled(name, type_name(value_type)), builtins.ENGINE_NAMES[name][1])
    if category in ("component", "field"):
        return _on_component(model, where, (name,) if category == "component" else (owner, name), value_type)
    found_keys = list(defining_keys(model, symbol).items())[:_MOST_DEFINITIONS]
    if category not in ("var", "member") or not found_keys:
        kind = type_name(value_type) or {"action": "input action", "local": ""}.get(category, category)
        about = [f"A field of the event `{owner}`."] * (category == "event field")
        about += [plain_markdown(comment_on(node.key_place)) for _, node in found_keys[:1]]
        about += (
            _of_prefab(model, name) if category == "prefab" else _of_event(model, name) if category == "event" else ()
        )
        return Hover(where, _titled(name, kind), _paragraphs(about), _all_origins(found_keys))
    (*holder, section, _), node = found_keys[0]
    whose = "the game" if owners == GAME else f"the {holder[0].removesuffix('s')} {plain_markdown(holder[1])}"
    about = [f"{SECTIONS[section].capitalize()} of {whose}.", plain_markdown(comment_on(node.key_place))]
    title = signature.written if (signature := own_signature(name, section, node)) else ""
    title = title or _titled(name, type_name(value_type or model.var_type(tuple(holder), name)))
    return Hover(where, title, _paragraphs(about), _all_origins(found_keys))


def _paragraphs(texts: list[str]) -> str:
    return "\n\n".join(filter(None, texts))


def _all_origins(found: list[tuple[KeyPath, Node]]) -> tuple[str, ...]:
    code = [((*keys, "gives"), gives) if (gives := node.find("gives")) else (keys, node) for keys, node in found]
    return tuple(line for keys, node in code for line in _origins(keys, node))


def _of_prefab(model: Model, name: str) -> list[str]:
    if (prefab := model.game.prefabs.get(name)) is None:
        return []
    own = [member for section in SECTIONS for member in model.root.entries("prefabs", name, section)]
    listed = {
        "Extends": sorted(prefab.ancestors - {name}),
        "Extended by": prefab.descendants,
        "Has": [*(each for each in prefab.components if "." not in each), *own],
    }
    return [f"{label} {plain_markdown(', '.join(names))}." for label, names in listed.items() if names]


def _of_event(model: Model, name: str) -> list[str]:
    fields = [f"{field} ({type_name(each)})" for field, each in model.game.events.get(name, {}).items()]
    return [f"Has {plain_markdown(', '.join(fields))}."] * bool(fields)


def _on_component(model: Model, where: Range, keys: KeyPath, value_type: ValueType | None) -> Hover:
    shape = model.shape.at(("prefabs", "", *keys))
    return Hover(where, _titled(".".join(keys), type_name(value_type or shape.type)), shape.about)


def hover_on_key(model: Model, file_shape: shapes.Shape, where: Range, token: Token) -> Hover | None:
    shape, keys = file_shape.at(token.keys), shapes.edited_keys(token.keys)
    node = model.root.find(*keys) if file_shape is model.shape and keys else None
    about = [shape.about]
    if shape.field and shape.field.default not in (None, ""):
        default = shape.field.default
        about.append("It is required." if default is REQUIRED else f"By default `{literal(default)}`.")
    origins = _origins(keys, node) if node and not isinstance(node.value, dict) else []
    if node and keys[0] in ("prefabs", "scenes") and len(keys) > 2 and origins:
        heirs = [name for name in model.heirs(*keys[:2])[1:] if _inherits(model, (keys[0], name, *keys[2:]), node)]
        about += [f"Inherited by {plain_markdown(', '.join(heirs))}."] * bool(heirs)
    if not (shape.about or origins):
        return None
    return Hover(where, _titled(token.keys[-1], type_name(shape.type)), _paragraphs(about), tuple(origins))


def _inherits(model: Model, keys: KeyPath, parents: Node) -> bool:
    return (node := model.root.find(*keys)) is not None and node.place == parents.place


def hover_by_name(model: Model, file: File, token: Token, cursor: Cursor, base: int) -> Hover | None:
    """For code that the checker has not come to. It starts at `base` in the token's string."""
    (start, end), keys = cursor.word, shapes.edited_keys(token.keys)
    name, where = cursor.code[start:end], Range(file, token.offset_of(base + start), token.offset_of(base + end))
    if cursor.in_text or cursor.in_comment or cursor.code[start - 1 : start] == ".":
        return None
    if (
        cursor.opened
        and re.match(r"=(?!=)", cursor.code[end : end + 2])
        and (call := signature_at(model, keys, cursor))
    ):
        return Hover(where, call.signature.label, call.signature.about)
    scenes = frozenset(model.scenes_running(keys))
    symbols = Symbol("var", name, GAME), Symbol("var", name, scenes), Symbol("prefab", name)
    found = next((symbol for symbol in symbols if defining_keys(model, symbol)), None)
    if found is None and cursor.code[end : end + 1] == "(":
        found = Symbol("trigger" if cursor.type is shapes.TRIGGER and not cursor.opened else "function", name)
    return found and hover_on_symbol(model, where, found, None)
