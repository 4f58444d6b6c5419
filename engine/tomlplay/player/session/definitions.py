"""What the files say about a starting value, with all that it reads. Two versions of a game are compared by this."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from tomlplay.base.faults import Fault
from tomlplay.language.syntax import Code, parse_expression, parse_statements, split_template
from tomlplay.loading.files.tree import KeyPath, Node
from tomlplay.runtime.fields import written_fields
from tomlplay.runtime.load import Loaded

Definition = dict[KeyPath, object]
"""The meaning of a value, whatever its place and layout, and that of each value that it reads, by their paths."""

_NAMING_TABLES = ("vars", "timers", "formulas", "data")


class Definitions:
    def __init__(self, loaded: Loaded) -> None:
        self.loaded, self.plan, self.root = loaded, loaded.plan, loaded.merged.root
        self._paths: dict[str, dict[str, KeyPath]] = {}
        self._found: dict[tuple[KeyPath, str], Definition] = {}

    def of_var(self, scene: str, name: str) -> Definition:
        """Of a scene's var or timer, or with no `scene`, of the game's."""
        owner = ("scenes", scene) if scene else ()
        return self._of(self._declared(owner, name), scene)

    def of_field(self, scene: str, prefab: str, key: str) -> Definition:
        """Of a field of a prefab. It is empty where the prefab leaves the field to its default, or lacks it."""
        if prefab not in self._paths:
            plan = self.plan.prefabs[prefab]
            fields = written_fields(self.plan, plan.components.values(), plan.vars.values())
            self._paths[prefab] = {
                self.plan.app.stored_key(field): ("prefabs", prefab, *path) for path, field in fields.items()
            }
        return self._of(self._paths[prefab].get(key), scene)

    def of_beginning(self, scene: str) -> Definition:
        """Of what a scene spawns and does on entry."""
        rules = [("rules", rule.name) for rule in self.plan.scenes[scene].rules if rule.trigger == "start"]
        parts = [self._of(("scenes", scene, *path), scene) for path in (("spawn",), *rules)]
        return {path: meaning for part in parts for path, meaning in part.items()}

    def _of(self, start: KeyPath | None, scene: str) -> Definition:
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
        parameters = set(takes.texts()) if path[-2] == "formulas" and (takes := value.find("takes")) else set()
        for tree in _code_in(path, value):
            fields = {node.value: node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)}
            for node in ast.walk(tree):
                match node:
                    case ast.Attribute(value=ast.Name("self"), attr=name) if path[0] == "prefabs":
                        component = *path[:2], name
                        in_table = node in fields and self.root.entries(*component)
                        yield self._declared(path[:2], name) or ((*component, fields[node]) if in_table else component)
                    case ast.Name("width" | "height" as name):
                        yield (name,)
                    case ast.Name(name) if name not in parameters:
                        yield self._declared(("scenes", scene), name) or self._declared((), name)


def _code_in(path: KeyPath, value: Node) -> list[ast.AST]:
    trees: list[ast.AST] = []
    with suppress(Fault):  # code that nothing uses has not been checked
        if path[-2] == "formulas":
            trees += [parse_expression(code).body for code in _codes(value.find("gives") or value)]
        elif path[-2] == "rules":
            trees += [parse_expression(code).body for code in _codes(value.find("when"))]
            trees += [line for code in _codes(value.find("do")) for line in parse_statements(code).body]
        else:
            pieces = [piece for code in _codes(value) for piece in split_template(code)]
            trees += [parse_expression(piece[0]).body for piece in pieces if isinstance(piece, tuple)]
    return trees


def _codes(value: Node | None) -> list[Code]:
    return [Code(node.value, node.locate) for node in (value.walk() if value else ()) if isinstance(node.value, str)]
