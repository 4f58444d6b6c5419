"""What a file defines, as a tree."""

from dataclasses import dataclass, field

from tomlplay.devtools.editing import shapes
from tomlplay.devtools.editing.files import File, Range
from tomlplay.devtools.editing.model import SECTIONS
from tomlplay.devtools.editing.scanning import scan

_LISTS = (*SECTIONS, "rules", "spawn", "ui")


@dataclass
class Heading:
    name: str
    table: str
    """The key of the table that lists it, such as "prefabs" or "rules". Empty if it is such a table itself."""
    key: Range
    """Where it is first written."""
    whole: Range
    children: list["Heading"] = field(default_factory=list)


def _is_listed(keys: tuple[str, ...]) -> bool:
    """The game's tables and their entries; and in a prefab or scene, those tables that hold names, with the names."""
    is_owned = keys[0] in ("prefabs", "scenes") and len(keys) <= 4 and keys[2:3] and keys[2] in _LISTS
    return len(keys) == 1 or bool(is_owned) or (len(keys) == 2 and keys[0] not in ("game", "mod", "steps"))


def outline(file: File) -> list[Heading]:
    top: list[Heading] = []
    found: dict[tuple[str, ...], Heading] = {}
    for token in scan(file.text).tokens:
        keys, where = token.keys, Range(file, token.start, token.end)
        if keys not in found and (keys in shapes.EDITS or _is_listed(keys)):
            found[keys] = Heading(keys[-1], keys[-2] if len(keys) % 2 == 0 else "", where, where)
            (found[keys[:-1]].children if keys[:-1] in found else top).append(found[keys])
        for heading in filter(None, (found.get(keys[:depth]) for depth in range(1, 5))):
            heading.whole = heading.whole._replace(end=token.end)
    return top
