"""A JSON Schema of game and mod files, made from the declarations.

No key is required and any may be `false`, since a file may hold only changes to another.
"""

import inspect
import json
import re
from typing import Any

from tomlplay.devtools.reference.descriptions import descriptions
from tomlplay.ecs.registry import Lifetime, Registry
from tomlplay.graphics.fonts import FONTS
from tomlplay.graphics.text.typefaces import SUFFIXES
from tomlplay.input import keys
from tomlplay.loading.checking import shapes
from tomlplay.loading.merging.mod_headers import MOD_KEYS
from tomlplay.schema import types
from tomlplay.schema.declarations import REQUIRED, Field, bare_field, keys_of, whole_of
from tomlplay.schema.types import ValueType

Schema = dict[str, Any]

INCLUDE = "Files to merge in before this one: beside it, in the game's folder, or bundled."
MOD = "What a mod says about itself, and its edits to the game's values."

_EXPRESSION = {"type": "string", "pattern": r"\{"}
_FALSE = {"const": False}
_TEXT = {"type": "string"}


def schema_json(app: Registry) -> str:
    return json.dumps(_Builder(app).file(), indent=1) + "\n"


def summary(thing: Any) -> str:
    """A class's or function's own docstring, without the line breaks inside its paragraphs."""
    return flowed(inspect.cleandoc(thing.__doc__ or ""))


def flowed(text: str) -> str:
    return re.sub(r"(?<=\S)\n(?=[^\s*-])", " ", text.strip())


def _ref(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _one_or_list(item: Schema) -> Schema:
    return {"anyOf": [item, {"type": "array", "items": item}, _FALSE]}


def _pair(item: Schema) -> Schema:
    return {"type": "array", "items": item, "minItems": 2, "maxItems": 2}


def _table(properties: dict[str, Schema], others: Schema | bool = False) -> Schema:
    listed = {"properties": properties} if properties else {}
    return {"type": ["object", "boolean"], "not": {"const": True}, **listed, "additionalProperties": others}


def _named(item: Schema) -> Schema:
    return _table({}, item)


def _described(schemas: dict[str, Schema], texts: dict[str, str]) -> dict[str, Schema]:
    return {key: {"description": text} | schemas[key] for key, text in texts.items()}


def _any_case(word: str) -> str:
    return "".join(f"[{c.upper()}{c.lower()}]" if c.isalpha() else "[-_ ]" if c == "-" else re.escape(c) for c in word)


_SHARED: dict[str, Schema] = {
    "number": {"anyOf": [{"type": "number"}, _EXPRESSION, _FALSE]},
    "bool": {"anyOf": [{"type": "boolean"}, _EXPRESSION]},
    "text": {"anyOf": [_TEXT, _FALSE]},
    "vector": {"anyOf": [_pair(_ref("number")), _EXPRESSION, _FALSE]},
    "size": {"anyOf": [_ref("number"), _pair(_ref("number"))]},
    "value": {"anyOf": [{"type": ["number", "boolean", "string"]}, _pair(_ref("number"))]},
    "var": {
        "type": ["number", "boolean", "string", "array", "object"],
        "items": _ref("var"),
        "additionalProperties": _ref("var"),
    },
    "code": _one_or_list({"type": ["string", "boolean"]}),
    "names": _one_or_list(_TEXT),
}
_SHARED_BY_KIND = {
    types.NUMBER: "number",
    types.TIMER: "number",
    types.BOOL: "bool",
    types.VECTOR: "vector",
    types.SIZE: "size",
    types.ANY: "value",
    types.CONDITION: "code",
    types.ACTIONS: "code",
    types.EACH: "names",
}


class _Builder:
    def __init__(self, app: Registry) -> None:
        self._app = app
        self._definitions: dict[str, Schema] = dict(_SHARED)
        self._names: dict[type, str] = {}

    def file(self) -> Schema:
        formula = {"anyOf": [{"type": ["string", "number"]}, self._declaration(shapes.FormulaTable)]}
        action = {"anyOf": [_ref("code"), self._declaration(shapes.ActionTable)]}
        key = {"anyOf": [{"enum": list(keys.KEYS)}, {"type": ["string", "integer"]}]}
        seconds = _one_or_list({"type": "number", "exclusiveMinimum": 0})
        keys_and_repeat = {"keys": _one_or_list(key), "repeat": seconds}
        members = {
            "extends": _ref("names"),
            "vars": _named(_ref("var")),
            "timers": _named(_ref("number")),
            "formulas": _named(formula),
            "actions": _named(action),
        }
        components = {
            name: self._entry(component)
            for name, component in sorted(self._app.components.items())
            if whole_of(component) is component
        }
        spawn = _described(members | {"prefab": _ref("text"), "count": _ref("number")}, shapes.SPAWN_KEYS)
        scene = members | {
            "size": self._declaration(shapes.FieldSize),
            "view": self._declaration(shapes.ViewTable),
            "remember": {"type": ["boolean", "string"]},
            "spawn": _named({"anyOf": [_ref("number"), _table(spawn | components)]}),
            "rules": _named(self._entry(shapes.RuleTable)),
        }
        top = members | {
            "game": self._declaration(shapes.GameTable),
            "data": _named({}),
            "input": _named({"anyOf": [_one_or_list(key), _table(_described(keys_and_repeat, shapes.INPUT_KEYS))]}),
            "prefabs": _named(_table(_described(members, shapes.PREFAB_KEYS) | components)),
            "scenes": _named(_table(_described(scene, shapes.SCENE_KEYS) | self._sections("scene"))),
        }
        mod = dict.fromkeys(MOD_KEYS, _TEXT) | {"needs": _ref("names"), "multiply": _ref("factors")}
        mod |= {"append": {"type": "object"}, "unset": _ref("names"), "before": _named(_TEXT)}
        factor = {"anyOf": [{"type": "number"}, _pair({"type": "number"}), _ref("factors")]}
        self._definitions["factors"] = {"type": "object", "additionalProperties": factor}
        merging = {"include": _ref("names"), "mod": _table(_described(mod, MOD_KEYS))}
        properties = _described(merging | top, {"include": INCLUDE, "mod": MOD} | shapes.TOP_KEYS)
        return {
            "$schema": "http://json-schema.org/draft-07/schema#",
            "title": "A tomlplay game or mod",
            **_table(properties | self._sections("game")),
            "type": "object",
            "definitions": self._definitions,
        }

    def _sections(self, scope: Lifetime) -> dict[str, Schema]:
        found = {}
        for (own_scope, name), section in sorted(self._app.sections.items()):
            if own_scope == scope:
                entry = self._entry(section.declaration)
                found[name] = {"description": entry["description"]} | _named(entry) if section.named else entry
        return found

    def _entry(self, declaration: type) -> Schema:
        bare = descriptions(declaration).get("value", "") if bare_field(declaration) else ""
        return {"description": f"{summary(declaration)} {flowed(bare)}".strip()} | self._declaration(declaration)

    def _declaration(self, declaration: type) -> Schema:
        if field := bare_field(declaration):
            return self._kind(field.type)
        if declaration not in self._names:
            name = declaration.__name__.lstrip("_")
            while name in self._definitions:
                name += "_"
            self._names[declaration], self._definitions[name] = name, {}  # first, since a table may hold its like
            texts = descriptions(declaration)
            fields = {key: self._field(each, texts.get(key, "")) for key, each in keys_of(declaration).items()}
            for key in getattr(declaration, "also_numbers", ()):
                text = fields[key].pop("description")
                fields[key] = {"description": text, "anyOf": [fields[key], self._kind(types.NUMBER)]}
            self._definitions[name] = _table(fields)
            del self._definitions[name]["not"]  # `true` stands for all the defaults
        return _ref(self._names[declaration])

    def _field(self, field: Field, text: str) -> Schema:
        schema = {"description": flowed(text)} if text else {}
        default = {} if field.default is REQUIRED or field.default is None else {"default": field.default}
        if field.naming:
            return schema | default | {"anyOf": [self._kind(field.type), self._kind(field.naming.field.type)]}
        if not field.bounds:
            return schema | default | self._kind(field.type)
        high = {} if field.bounds.high == float("inf") else {"maximum": field.bounds.high}
        return schema | default | {"allOf": [self._kind(field.type)], "minimum": field.bounds.low} | high

    def _kind(self, value_type: ValueType) -> Schema:
        match value_type:
            case types.Fixed(shape=shape):
                return self._kind(shape)
            case types.OrName(numeric=numeric, named=named):
                return {"anyOf": [self._kind(numeric), self._kind(named)]}
            case types.TableOf(declaration=declaration):
                return self._declaration(declaration)
            case types.MapOf(item=item):
                return _named(self._kind(item))
            case types.ListOf(item=item):
                return _one_or_list(self._kind(item))
            case types.FONT:
                file = {"type": "string", "pattern": rf"\.({'|'.join(_any_case(each[1:]) for each in SUFFIXES)})$"}
                return {"anyOf": [self._kind(types.Choice("choice", choices=FONTS)), file]}
            case types.Choice(choices=choices):
                loosely = {"type": "string", "pattern": rf"\{{|^({'|'.join(map(_any_case, choices))})$"}
                return {"anyOf": [{"enum": list(choices)}, loosely, _FALSE]}
        return _ref(_SHARED_BY_KIND.get(value_type, "text"))
