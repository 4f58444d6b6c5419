"""What tells one game from another."""

from dataclasses import dataclass
from pathlib import Path

_SAME_NAME_OVERLAP = 0.3  # of the smaller game's traits; unrelated games share up to a quarter, such as `score`
_REPLACED_OVERLAP = 0.75  # the same, where one folder has taken the place or the name of another
_OTHER_NAME_OVERLAP = 0.5  # of the traits of both together


@dataclass(frozen=True)
class GameIdentity:
    """A game with an `id` is known by that. One without is known by its location, and by its traits once it moves."""

    name: str
    id: str = ""
    edition: str = ""
    location: str = ""
    """Its main file, or its zip."""
    inode: str = ""
    """Such as "folder 12" or "file 34", with the file system's number. A move keeps that, and a copy has another."""
    traits: str = ""
    """A short hash of the name of each var, prefab, scene and rule, with spaces between. Empty if they are unknown."""
    content: str = ""
    """A hash of all that its own files say."""

    def likeness(self, other: "GameIdentity") -> float:
        """The share of their traits that two games have in common."""
        own, others = set(self.traits.split()), set(other.traits.split())
        return len(own & others) / max(len(own | others), 1)

    def could_be(self, other: "GameIdentity") -> bool:
        """Whether the two can be one game, before and after a move, a renaming or an update."""
        if self.id and other.id:
            return self.id == other.id
        if self.name != other.name and not (self.traits and self.location and self.location == other.location):
            return self.likeness(other) >= _OTHER_NAME_OVERLAP
        own, others = set(self.traits.split()), set(other.traits.split())
        # Editors replace files as they save them, but never folders.
        replaced = self.inode != other.inode and all(game.inode.startswith("folder") for game in (self, other))
        needed = _REPLACED_OVERLAP if replaced else _SAME_NAME_OVERLAP
        return len(own & others) >= needed * min(len(own), len(others))


def inode_at(location: str) -> str:
    """That of the game which lies there now, or "" if there is none."""
    path = Path(location)
    kind, holder = ("folder", path.parent) if path.name.lower() == "game.toml" else ("file", path)
    try:
        return f"{kind} {holder.stat().st_ino}" if path.is_file() else ""
    except OSError:
        return ""
