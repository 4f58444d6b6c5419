"""Follows the checker through a game, and notes what each name in its code means."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import NamedTuple, cast

from tomlplay.base.faults import Place
from tomlplay.devtools.editing.model import Call
from tomlplay.language.checking.mentions import Bound, BuiltIn, Mention, SceneVar, Typed
from tomlplay.language.checking.scope import OBSERVER, Observer, Scope
from tomlplay.language.ir.units import EventField, Global, Member, Named
from tomlplay.language.syntax.source import Span
from tomlplay.loading.checking.levels import Level
from tomlplay.schema.types import ValueType

_QUOTES = re.compile(r"""\s*(?:\\?["']){0,3}""")
_WORD_END = re.compile(r"(?!\w)")
GAME = frozenset([""])
"""The owners of a var of the whole game."""
Interruption = Callable[[], None]
"""Is called often during a check, and may raise to end it."""


class Symbol(NamedTuple):
    """Two are the same thing if they agree in category and name, and share an owner or have none."""

    category: str
    """"var" (or timer, formula, action or data), "member" (the same, of a prefab), "local", "rule", "event field",
    "field" (of a component), "engine", "function", "trigger", "method", or a category of names such as "prefab"."""
    name: str
    owners: frozenset[Hashable] = frozenset()
    """The scenes, prefabs, event, component or type that it belongs to. For a local, where it is first bound."""


@contextmanager
def observing(observer: Observer) -> Iterator[None]:
    token = OBSERVER.set(observer)
    try:
        yield
    finally:
        OBSERVER.reset(token)


def name_at(place: Place, name: str) -> Place | None:
    """Where the name starts, if it is written at the place, bare or in quotes."""
    text, quotes = place.source.text, _QUOTES.match(place.source.text, place.offset)
    start = quotes.end() if quotes else place.offset
    is_there = name and text.startswith(name, start) and _WORD_END.match(text, start + len(name))
    return Place(place.source, start) if is_there else None


class Recorder:
    """An `Observer`. Where passes differ, the last one's type counts."""

    def __init__(self, interruption: Interruption | None = None) -> None:
        self._interruption = interruption
        self.top: Level | None = None
        self.symbols: defaultdict[Place, set[Symbol]] = defaultdict(set)
        self.types: dict[Place, Typed] = {}
        self.bindings: set[Place] = set()
        """Where locals are given a value."""
        self.calls: dict[Place, Call] = {}
        """By where a formula's code or an action's name is written."""
        self._first_bound: dict[tuple[Hashable, str], Place] = {}

    def begin(self, scope: Scope) -> None:
        if self._interruption:
            self._interruption()
        level = cast(Level, scope.level)
        self.top = level.outer or level
        if scope.formulas or scope.builder.callers:
            owner = scope.formulas[-1].code.locate(0) if scope.formulas else scope.builder.callers[-1].places[0]
            given = {name: value.type for name, value in scope.names.items()}
            self.calls[owner] = Call(level.scene.name if level.scene else None, given)
            self._first_bound |= {(_namespace(scope), name): owner for name in given}

    def reach(self, scope: Scope, node: ast.expr | ast.stmt, want: ValueType | None) -> None:
        pass

    def mention(self, scope: Scope, span: Span, meaning: Mention) -> None:
        place = span.place
        if isinstance(meaning, Typed):
            self.types[place] = meaning
        else:
            self.symbols[place].add(self._symbol(scope, place, meaning))

    def _symbol(self, scope: Scope, place: Place, meaning: Mention) -> Symbol:
        match meaning:
            case Bound(name) if name in ("self", "index"):
                return Symbol("engine", name)
            case Bound(name, is_new, owner):
                if is_new:
                    self.bindings.add(place)
                    self._first_bound.setdefault((_namespace(scope), name), place)
                first = owner or self._first_bound.get((_namespace(scope), name))
                return Symbol("local", name, frozenset([first] if first else ()))
            case Global(name, "engine"):
                return Symbol("engine", name)
            case Global(name, _, in_scene):
                scene = scope.level.scene
                return Symbol("var", name, frozenset([scene.name]) if in_scene and scene else GAME)
            case SceneVar(name, scenes):
                return Symbol("var", name, frozenset(scenes))
            case Member(component, _, _, field) if field:
                return Symbol("field", field, frozenset([component]))
            case Member(name, prefabs):
                return Symbol("member", name, prefabs)
            case Named(category, name):
                return Symbol(category, name)
            case EventField(event, name):
                return Symbol("event field", name, frozenset([event]))
            case BuiltIn(name, "function" | "trigger" as category):
                return Symbol(category, name)
            case _:
                return Symbol("method", meaning.name, frozenset([cast(BuiltIn, meaning).category]))


def _namespace(scope: Scope) -> Hashable:
    return scope.formulas[-1] if scope.formulas else scope.builder
