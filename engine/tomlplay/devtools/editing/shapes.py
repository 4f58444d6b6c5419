"""What may be written at each address of a file, from the same declarations that loading checks."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial

from tomlplay.devtools.reference.descriptions import descriptions
from tomlplay.devtools.reference.schema import INCLUDE, MOD, flowed, summary
from tomlplay.ecs.registry import Lifetime, Registry
from tomlplay.loading.checking import shapes
from tomlplay.loading.merging.mod_headers import MOD_KEYS
from tomlplay.runtime.scripts.reading import STEP_KEYS, TOP_KEYS
from tomlplay.schema import types
from tomlplay.schema.declarations import Field, bare_field, keys_of, whole_of
from tomlplay.schema.types import Symbol, ValueType

TRIGGER = ValueType("trigger")
EXPRESSION = ValueType("expression")
CODE = (TRIGGER, EXPRESSION, types.CONDITION, types.ACTIONS, types.EACH, types.VARIABLE)
"""The types whose strings are code. In any other, only the `{...}` are."""

KEY = Symbol("key")
PARAMETER = Symbol("parameter")
RULE = Symbol("rule")
INCLUDED = Symbol("include")
GAME = Symbol("game")
MOD_NAME = Symbol("mod")
STYLE = Symbol("style")
PLUGIN = Symbol("plugin")
CLIP = Symbol("clip")
GAME_VAR = Symbol("var")
UNTRACED = (STYLE, PLUGIN, CLIP, GAME_VAR)
"""These are completed, but lead to no definition."""
_SCENE = Symbol("scene")
_NAMES_IN_TEXT = {
    "Widget.hotkey": KEY,
    "Widget.style": STYLE,
    "Popup.keys": KEY,
    "Animation.play": CLIP,
    "GameTable.plugins": PLUGIN,
    "GameTable.without": PLUGIN,
    "Scoring.var": GAME_VAR,
    "StoredVars.vars": GAME_VAR,
    "RunSettings.table": Symbol("score table"),
}
"""Fields that are declared as text, since their systems check them, and hold a name. By `Field.key`."""
EDITS = (("mod", "multiply"), ("mod", "append"))

_descriptions = cache(descriptions)


@dataclass(frozen=True)
class Shape:
    """A list has the shape of its items. A value that may be written bare or as a table has a type and keys."""

    type: ValueType | None = None
    """Of a single value. None for any."""
    list_keys: Callable[[], Mapping[str, "Shape"]] = dict
    named: "Shape | None" = None
    """Of each key that is the author's own."""
    field: Field | None = None
    text: str = ""

    @cached_property
    def keys(self) -> Mapping[str, "Shape"]:
        return self.list_keys()

    @property
    def about(self) -> str:
        """In Markdown."""
        owner = self.field and self.field.component
        own = _descriptions(whole_of(owner)).get(self.field.name, "") if self.field and owner else ""
        return f"{self.text} {flowed(own)}".strip()

    def at(self, keys: Iterable[str]) -> "Shape":
        shape = self
        for key in keys:
            shape = shape.keys.get(key) or shape.named or _UNKNOWN
        return shape


_UNKNOWN = Shape()


def edited_keys(keys: tuple[str, ...]) -> tuple[str, ...]:
    """The game's keys that those under `mod.multiply` and `mod.append` stand for. Others are their own."""
    return keys[2:] if keys[:2] in EDITS else keys


def _table(keys: Mapping[str, Shape], value_type: ValueType | None = None) -> Shape:
    return Shape(value_type, lambda: keys)


def _described(found: Mapping[str, Shape], texts: Mapping[str, str]) -> dict[str, Shape]:
    return {key: replace(found.get(key, _UNKNOWN), text=text) for key, text in texts.items()}


def _of_type(value_type: ValueType) -> Shape:
    match value_type:
        case types.Fixed(shape=inner) | types.ListOf(item=inner) | types.OrName(named=inner):
            return _of_type(inner)
        case types.TableOf(declaration=declaration):
            return _declared(declaration)
        case types.MapOf(item=item):
            return Shape(named=_of_type(item))
    return Shape(value_type)


def _fields(declaration: type, retyped: Mapping[str, ValueType]) -> dict[str, Shape]:
    return {
        name: replace(_of_type(retyped.get(name) or _NAMES_IN_TEXT.get(field.key, field.type)), field=field)
        for name, field in keys_of(declaration).items()
    }


def _declared(declaration: type, **retyped: ValueType) -> Shape:
    """`retyped` has the keys that are declared as text, and hold code or a name."""
    if field := bare_field(declaration):
        return replace(_of_type(field.type), field=field, text=summary(declaration))
    return Shape(None, partial(_fields, declaration, retyped), text=summary(declaration))


def _sections(app: Registry, scope: Lifetime) -> dict[str, Shape]:
    return {
        name: Shape(named=shape, text=shape.text) if section.named else shape
        for (own_scope, name), section in sorted(app.sections.items())
        if own_scope == scope and (shape := _declared(section.declaration))
    }


def game_shape(app: Registry) -> Shape:
    """Of the files of a game or mod."""
    number = Shape(types.NUMBER)
    members = {
        "vars": Shape(named=_UNKNOWN),
        "timers": Shape(named=Shape(types.TIMER)),
        "formulas": Shape(
            named=replace(_declared(shapes.FormulaTable, takes=PARAMETER, gives=EXPRESSION), type=EXPRESSION, text="")
        ),
        "actions": Shape(named=replace(_declared(shapes.ActionTable, takes=PARAMETER), type=types.ACTIONS, text="")),
    }
    components = {name: _declared(each) for name, each in sorted(app.components.items()) if whole_of(each) is each}
    prefab = _described(members | {"extends": Shape(types.PREFAB)}, shapes.PREFAB_KEYS) | components
    spawn = _described(members | {"prefab": Shape(types.PREFAB), "count": number}, shapes.SPAWN_KEYS) | components
    scene = members | {
        "extends": Shape(_SCENE),
        "size": Shape(types.SIZE),
        "view": _declared(shapes.ViewTable),
        "remember": Shape(types.BOOL),
        "spawn": Shape(named=_table(spawn, types.NUMBER)),
        "rules": Shape(named=_declared(shapes.RuleTable, on=TRIGGER, before=RULE, after=RULE)),
    }
    top = members | {
        "game": _declared(shapes.GameTable),
        "data": Shape(named=_UNKNOWN),
        "input": Shape(named=_table(_described({"keys": Shape(KEY), "repeat": number}, shapes.INPUT_KEYS), KEY)),
        "prefabs": Shape(named=_table(prefab)),
        "scenes": Shape(named=_table(_described(scene, shapes.SCENE_KEYS) | _sections(app, "scene"))),
    }
    game = _described(top, shapes.TOP_KEYS) | _sections(app, "game")
    mod = {"game": Shape(GAME), "needs": Shape(MOD_NAME), "multiply": _table(game), "append": _table(game)}
    mod["before"] = Shape(named=_UNKNOWN)
    merging = {"include": Shape(INCLUDED), "mod": _table(_described(mod, MOD_KEYS))}
    return _table(game | _described(merging, {"include": INCLUDE, "mod": MOD}))


_STEP = dict.fromkeys(STEP_KEYS, _UNKNOWN) | dict.fromkeys(("press", "release", "tap", "hold", "axis"), Shape(KEY))
_STEP |= {"do": Shape(types.ACTIONS), "expect": Shape(types.CONDITION), "scene": Shape(_SCENE)}
SCRIPT = _table(dict.fromkeys(TOP_KEYS, _UNKNOWN) | {"steps": _table(_STEP), "mods": Shape(MOD_NAME)})
NOTHING = _UNKNOWN
"""Of a file whose keys are all its author's, as a translation's are."""
