"""A visitor's edited files, kept in the player's folder from one visit to the next."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from difflib import SequenceMatcher
from pathlib import Path

from tomlplay.base.paths import user_folder
from tomlplay.userdata import write_atomically
from tomlplay.userdata.folders import safe_name

_FORMAT = 1


class Drafts:
    """Each file is stored apart, so that two tabs can edit different ones."""

    def __init__(self, game: str, link: str = "") -> None:
        """The edits to the mod of each `link` are kept apart from those to the game alone."""
        self.name = safe_name(f"{game} {link}")
        self._folder = user_folder() / "edits" / self.name
        self._switch = self._folder / "off"
        self._seen = self._stamps()

    def __bool__(self) -> bool:
        return bool(self._stamps())

    @property
    def is_on(self) -> bool:
        """Whether the game starts with them."""
        return not self._switch.exists()

    @is_on.setter
    def is_on(self, on: bool) -> None:
        if not on:
            write_atomically(self._switch, b"off")
        elif not self.is_on:
            self._switch.unlink()

    def read(self, originals: Mapping[str, str]) -> dict[str, str]:
        """The text of each of these files. Where the game has been updated since an edit, it has both changes."""
        self._seen, texts = self._stamps(), dict(originals)
        for name, original in originals.items():
            with suppress(OSError, ValueError):
                match json.loads(self._path(name).read_bytes()):
                    case {"base": str(base), "text": str(text)}:
                        texts[name] = rebased(base, text, original)
        return texts

    def write(self, name: str, original: str, text: str) -> None:
        path = self._path(name)
        if text != original:
            write_atomically(path, json.dumps({"format": _FORMAT, "base": original, "text": text}).encode())
        elif path.exists():
            path.unlink()
        self._seen.pop(path, None)
        self._seen |= {other: stamp for other, stamp in self._stamps().items() if other == path}

    @property
    def is_changed_elsewhere(self) -> bool:
        """Since they were last read."""
        return self._stamps() != self._seen

    def _path(self, name: str) -> Path:
        return self._folder / f"{safe_name(name)}.json"

    def _stamps(self) -> dict[Path, tuple[int, int]]:
        return {path: ((found := path.stat()).st_mtime_ns, found.st_size) for path in self._folder.glob("*.json")}


def rebased(base: str, edited: str, updated: str) -> str:
    """`updated` with the changes that made `edited` of `base`. Where both have changed a line, the edit wins."""
    if base == updated:
        return edited
    lines = base.split("\n")
    own = list(_hunks(lines, edited.split("\n")))
    others = [hunk for hunk in _hunks(lines, updated.split("\n")) if not any(_clash(hunk, each) for each in own)]
    for start, end, new in sorted([*others, *own], key=lambda hunk: hunk[:2], reverse=True):
        lines[start:end] = new
    return "\n".join(lines)


_Hunk = tuple[int, int, list[str]]


def _hunks(old: list[str], new: list[str]) -> Iterator[_Hunk]:
    for verb, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if verb == "replace" and end - start == last - first:  # line by line, so that neighbours do not clash
            yield from ((start + step, start + step + 1, [new[first + step]]) for step in range(end - start))
        elif verb != "equal":
            yield start, end, new[first:last]


def _clash(one: _Hunk, other: _Hunk) -> bool:
    return one == other or (one[0] < other[1] and other[0] < one[1])
