"""Every place where a game's files name something, in keys, values and code."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Place
from tomlplay.devtools.editing import builtins, shapes
from tomlplay.devtools.editing.files import File, Range
from tomlplay.devtools.editing.model import SECTIONS, Model, table_of
from tomlplay.devtools.editing.projects import role_of
from tomlplay.devtools.editing.recording import GAME, Recorder, Symbol, name_at
from tomlplay.devtools.editing.scanning import Token, scan
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.schema import types
from tomlplay.schema.types import ValueType


class Occurrence(NamedTuple):
    range: Range
    """Of the name, without quotes."""
    symbol: Symbol
    defines: bool = False


class Index:
    def __init__(self, model: Model, recorder: Recorder, files: Mapping[Path, File]) -> None:
        self.model, self.recorder, self.files = model, recorder, files

    @staticmethod
    def owner_of_parameters(section: str, node: Node) -> Place:
        """The place by which the checker knows a formula or an action."""
        return node.key_place if section == "actions" else (node.find("gives") or node).locate(0)

    def shape_of(self, file: File) -> shapes.Shape:
        role = role_of(file.path, scan(file.text).root)
        return {"game": self.model.shape, "script": shapes.SCRIPT, "language": shapes.NOTHING}[role]

    @cached_property
    def occurrences(self) -> dict[Path, list[Occurrence]]:
        """For each file, in the order written. Of several at one place, the most telling comes first."""
        found: dict[Path, list[Occurrence]] = {path: list(self._in_toml(file)) for path, file in self.files.items()}
        for occurrence in self._in_code():
            found.setdefault(occurrence.range.file.path, []).append(occurrence)
        for each in found.values():
            each.sort(key=lambda occurrence: (occurrence.range.start, occurrence.symbol.category == "local"))
        return found

    @cached_property
    def types(self) -> dict[Path, list[tuple[Range, ValueType]]]:
        """Of names, and of texts that stand for something."""
        found = defaultdict(list)
        for place, (name, value_type) in self.recorder.types.items():
            if where := _written(place, name):
                found[where.file.path].append((where, value_type))
        return found

    def type_at(self, path: Path, offset: int) -> tuple[Range, ValueType] | None:
        return next((each for each in self.types.get(path, ()) if each[0].start <= offset <= each[0].end), None)

    @cached_property
    def _by_name(self) -> dict[tuple[str, str], list[Occurrence]]:
        found = defaultdict(list)
        for occurrence in (each for in_file in self.occurrences.values() for each in in_file):
            found[occurrence.symbol[:2]].append(occurrence)
        return found

    def prepare(self) -> None:
        """Do now what the first question would otherwise wait for."""
        _ = self._by_name, self.types, self.model.files, builtins.functions(self.model.game.app)
        for shape in self.model.shape.at(("prefabs", "")).keys.values():
            _ = shape.about, [field.about for field in shape.keys.values()]

    def at(self, path: Path, offset: int) -> Occurrence | None:
        found = self.occurrences.get(path, [])
        after = bisect_right(found, offset, key=lambda occurrence: occurrence.range.start)
        there = [each for each in found[max(0, after - 4) : after] if offset <= each.range.end]
        return next((each for each in there if each.range == there[-1].range), None)

    def same_as(self, symbols: Collection[Symbol]) -> list[Occurrence]:
        """With all that is tied to them: a var that a child overrides, or that one piece of code reads from both."""
        found = []
        for key in dict.fromkeys(symbol[:2] for symbol in symbols):
            owners = frozenset().union(*(symbol.owners for symbol in symbols if symbol[:2] == key))
            named = self._by_name.get(key, [])
            apart = {each.symbol.owners for each in named}
            while tied := {each for each in apart if each & owners}:
                owners, apart = owners.union(*tied), apart - tied
            found += [each for each in named if each.symbol.owners & owners or not (each.symbol.owners or owners)]
        return found

    def _in_code(self) -> Iterator[Occurrence]:
        for place, symbols in self.recorder.symbols.items():
            joined: dict[tuple[str, str], Symbol] = {}
            for symbol in map(self._settled, symbols):
                other = joined.get(symbol[:2], symbol)
                joined[symbol[:2]] = symbol._replace(owners=symbol.owners | other.owners)
            for symbol in joined.values():
                if where := _written(place, symbol.name):
                    defines = symbol.category == "local" and place in self.recorder.bindings
                    yield Occurrence(where, self._widened(symbol, where), defines)

    def _settled(self, symbol: Symbol) -> Symbol:
        """What the checker could tell only in part."""
        category, name, owners = symbol
        if category == "member":
            having = frozenset(each for each in owners if self.model.declaration(("prefabs", str(each)), name))
            return symbol._replace(owners=having) if having else Symbol("component", name)
        if category == "local":  # `touch(fish, crumb)` binds names that go with those of the prefabs
            there = (
                each for first in owners if isinstance(first, Place) for each in self.recorder.symbols.get(first, ())
            )
            return next((each for each in there if each[:2] in (("prefab", name), ("event", name))), symbol)
        return symbol

    def _widened(self, symbol: Symbol, where: Range) -> Symbol:
        """Code that scenes share is checked in only one of them."""
        if symbol.category != "var" or symbol.owners == GAME:
            return symbol
        token = scan(where.file.text).token_at(where.start)
        keys = shapes.edited_keys(token.keys) if token else ()
        if where.file.text[where.end : where.end + 1] == "=" and keys[:1] == ("scenes",):
            return symbol  # goto(room, door=0) is about another scene than its own
        scenes = self.model.scenes_running(keys)
        having = (scene for scene in scenes if self.model.declaration(("scenes", scene), symbol.name))
        return symbol._replace(owners=symbol.owners.union(having))

    def _in_toml(self, file: File) -> Iterator[Occurrence]:
        shape = self.shape_of(file)
        for token in scan(file.text).tokens:
            keys = shapes.edited_keys(token.keys)
            if token.value is None:
                symbol = self._of_key(keys) if shape is self.model.shape else None
            else:
                symbol = self._of_value(token, keys, shape.at(token.keys).type)
            if symbol and (where := _written(Place(file, token.start), symbol.name)):
                defines = symbol.category == "local" or (token.value is None and "spawn" not in keys[2:3])
                yield Occurrence(where, symbol, defines and keys == token.keys)

    def _of_key(self, keys: KeyPath) -> Symbol | None:
        model = self.model
        match keys:
            case (section, name) if section in SECTIONS:
                return Symbol("var", name, GAME)
            case ("prefabs" | "scenes" as table, owner, section, name) if section in SECTIONS:
                return Symbol("var" if table == "scenes" else "member", name, frozenset(model.heirs(table, owner)))
            case ("scenes", scene, "rules", name):
                return Symbol("rule", name, frozenset(model.heirs("scenes", scene)))
            case ("scenes", scene, "spawn", entry, *inside):
                given = model.root.find("scenes", scene, "spawn", entry, "prefab")
                if len(inside) == 2 and inside[0] in SECTIONS:
                    return Symbol("member", inside[1], frozenset([str(given.value) if given else entry]))
                return None if inside or given else Symbol("prefab", entry)
        sections = (name for (scope, name), each in model.game.app.sections.items() if scope == "game" and each.named)
        categories = ("prefab", "scene", "action", "score table", *sections) if len(keys) in (2, 3) else ()
        return next((Symbol(each, keys[-1]) for each in categories if table_of(each) == keys[:-1]), None)

    def _of_value(self, token: Token, keys: KeyPath, wanted: ValueType | None) -> Symbol | None:
        name = token.string
        if not name or "{" in name or not isinstance(wanted, types.Symbol) or isinstance(wanted, types.Choice):
            return None
        if wanted in shapes.UNTRACED:
            return None
        if wanted == shapes.RULE:
            return Symbol("rule", name, frozenset(self.model.heirs(*keys[:2])))
        if wanted == shapes.PARAMETER:
            node = self.model.root.find(*keys[:-1])
            return Symbol("local", name, frozenset([self.owner_of_parameters(keys[-3], node)])) if node else None
        return Symbol(wanted.name, name)


def _written(place: Place, name: str) -> Range | None:
    start = name_at(place, name)
    return start and Range.of(start, len(name))
