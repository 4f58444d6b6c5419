"""Reads a game's or a mod's main file and all that it includes."""

from collections.abc import Iterable
from pathlib import Path

from tomlplay.base.faults import Fault, Place
from tomlplay.base.paths import short_name
from tomlplay.loading.files.archives import shown_path
from tomlplay.loading.files.sandbox import Folders, real_path
from tomlplay.loading.files.toml import parse_toml, read_source
from tomlplay.loading.files.tree import Node
from tomlplay.loading.merging.merge import Merging, without

_SEARCH_COST = 16_384  # bytes that looking for one file counts as


class Files:
    """The files of one game or mod. Each is merged once, where it is first included.

    So a file that two others share cannot undo what the first of them changed.
    """

    def __init__(self, main: Path, game_main: Path, folders: Folders, merging: Merging, merged: Iterable[Path]) -> None:
        self.trees: list[Node] = []
        """In the order that they merge, so with the main file last, and without their `include`."""
        self.paths: list[Path] = []
        self.broken = False
        """Whether a file is there but cannot be parsed."""
        self._main = main
        self._shown = {real_path(path.parent): shown_path(path.parent) for path in (main, game_main)}
        self._folders = folders
        self._merging = merging
        self._seen = set(merged)
        self._open: dict[Path, str] = {}
        self.main_tree = self._read(main, str(shown_path(main)), None)

    def _read(self, path: Path, name: str, included_at: Place | None) -> Node | None:
        real = real_path(path)
        self._seen.add(real)
        self.paths.append(real)
        tree = self._parse(path, name, included_at)
        if tree is None:
            self.broken, self._merging.complete = True, False
            return None
        self._open[real] = name
        named = self._merging.names(tree.find("include"), "'include' takes a file's name")
        for item in {item.value: item for item in named}.values():
            self._merging.count_copied(_SEARCH_COST, item.place)
            if included := self._find(item, path):
                self._read(included, self._name(included), item.place)
        del self._open[real]
        self.trees.append(without(tree, "include"))
        return self.trees[-1]

    def _parse(self, path: Path, name: str, included_at: Place | None) -> Node | None:
        try:
            source = read_source(path, self._merging.limits, name=name)
        except Fault as fault:
            if included_at:
                fault.notes.append(f"included at {included_at}")
            self._merging.add(fault)
            return None
        self._merging.count_read(len(source.text.encode()), included_at or Place(source))
        try:
            return parse_toml(source)
        except Fault as fault:
            self._merging.add(fault)
            return None

    def _find(self, item: Node, including: Path) -> Path | None:
        """The file that `item` names, unless it is merged already or cannot be."""
        try:
            path = self._folders.find_include(item.value, including, self._main.parent)
            self._merging.limits.check("chain_depth", len(self._open), "includes inside one another")
        except Fault as fault:
            self._merging.complete = False
            self._merging.add(fault.at(item.place))
            return None
        real = real_path(path)
        if real in self._open:
            cycle = list(self._open.values())[list(self._open).index(real) :]
            self._merging.error(
                f"these includes form a cycle: {' -> '.join(map(short_name, [*cycle, cycle[0]]))}", item.place
            )
        return None if real in self._seen else path

    def _name(self, path: Path) -> str:
        for folder, shown in self._shown.items():
            if path.is_relative_to(folder):
                return str(shown / path.relative_to(folder))
        return str(path)
