"""What the files say about a starting value, with all that it reads. Two versions of a game are compared by this."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tomlplay.base.faults import Source
from tomlplay.language.ir.units import Global, Member, Referent
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.runtime.fields import written_fields
from tomlplay.runtime.load import Loaded

ValueDefinition = dict[KeyPath, object]
"""The meaning of a value, whatever its place and layout, and that of each value that it reads, by their paths."""

_NAMING_TABLES = ("vars", "timers", "formulas", "actions", "data")


class Definitions:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.plan, self.root = loaded, loaded.plan, loaded.merged.root
        self._paths: dict[str, dict[str, KeyPath]] = {}
        self._found: dict[tuple[KeyPath, str], ValueDefinition] = {}

    def of_var(self, scene: str, name: str) -> ValueDefinition:
        """Of a scene's var or timer, or with no `scene`, of the game's."""
        owner = ("scenes", scene) if scene else ()
        return self._of(self._declared(owner, name), scene)

    def of_prefab(self, scene: str, prefab: str) -> ValueDefinition:
        """Where two versions agree on this, they agree on each of the prefab's fields."""
        return self._of(("prefabs", prefab), scene)

    def of_field(self, scene: str, prefab: str, key: str) -> ValueDefinition:
        """Of a field of a prefab. It is empty where the prefab leaves the field to its default, or lacks it."""
        if prefab not in self._paths:
            plan = self.plan.prefabs[prefab]
            fields = written_fields(self.plan, plan.components.values(), plan.vars.values())
            names = [(path, field.naming.field) for path, field in fields.items() if field.naming]
            self._paths[prefab] = {
                self.plan.app.stored_key(field): ("prefabs", prefab, *path) for path, field in (*fields.items(), *names)
            }
        return self._of(self._paths[prefab].get(key), scene)

    def of_beginning(self, scene: str) -> ValueDefinition:
        """Of what a scene spawns and does on entry."""
        rules = [("rules", rule.name) for rule in self.plan.scenes[scene].rules if rule.trigger in ("start", "enter")]
        parts = [self._of(("scenes", scene, *path), scene) for path in (("spawn",), *rules)]
        return {path: meaning for part in parts for path, meaning in part.items()}

    def _of(self, start: KeyPath | None, scene: str) -> ValueDefinition:
        if start is None:
            return {}
        if (start, scene) not in self._found:
            found = self._found[start, scene] = {}
            size = self.plan.scenes[scene].size if scene else self.plan.size
            sides, waiting = {("width",): size[0], ("height",): size[1]}, [start]
            while waiting:
                if (path := waiting.pop()) in sides:
                    found[path] = sides[path]
                elif path not in found and (node := self.root.find(*path)):
                    found[path] = node.plain(), [inner.factor for inner in node.walk()]
                    waiting += filter(None, self._reads(path, node, scene))
        return self._found[start, scene]

    def _declared(self, owner: KeyPath, name: str) -> KeyPath | None:
        return next((path for table in _NAMING_TABLES if self.root.find(*(path := (*owner, table, name)))), None)

    def _reads(self, path: KeyPath, value: Node, scene: str) -> Iterator[KeyPath | None]:
        for referent in self._referents(value):
            match referent:
                case Member(name, own=True, field=field) if path[0] == "prefabs":
                    component = *path[:2], name
                    if not self.root.entries(*component):
                        yield self._declared(path[:2], name) or component
                    elif field:
                        yield *component, field
                case Global("width" | "height" as name, "engine"):
                    yield (name,)
                case Global(name):
                    yield self._declared(("scenes", scene), name) or self._declared((), name)

    def _referents(self, value: Node) -> Iterator[Referent]:
        """What the names stand for that are written in a value's code."""
        for node in value.walk():
            if isinstance(node.value, str):
                found = self._references[node.place.source]
                first = bisect_left(found, node.place.offset, key=_offset)
                last = bisect_right(found, node.locate(len(node.value)).offset, key=_offset)
                yield from (referent for _, referent in found[first:last])

    @cached_property
    def _references(self) -> defaultdict[Source, list[tuple[int, Referent]]]:
        """For each file, by their offsets."""
        found = defaultdict[Source, list[tuple[int, Referent]]](list)
        for span, referent in self.loaded.usage.references():
            if isinstance(referent, Global | Member):
                found[(place := span.place).source].append((place.offset, referent))
        for references in found.values():
            references.sort(key=_offset)
        return found


def _offset(reference: tuple[int, Referent]) -> int:
    return reference[0]
