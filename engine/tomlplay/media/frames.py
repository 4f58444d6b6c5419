"""The frames of an animated picture or an atlas, without their pixels."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tomlplay.base.faults import Fault, suggest
from tomlplay.base.limits import Limits

DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")
"""Of Aseprite's tags, in the order of their numbers in its files."""


class Tag(NamedTuple):
    """A named run of frames in a file."""

    frames: Sequence[int]
    """One cycle."""
    steps: int = 0
    """How many frames it shows before it stops, going round the cycle; 0 if it never does."""


@dataclass(eq=False, frozen=True)
class Frames:
    """What an animated picture or an atlas says of its frames, which are numbered in the file's order."""

    file: str
    """Its name, for messages."""
    sizes: Sequence[tuple[int, int]]
    """Each frame's width and height in pixels, before any trimming."""
    milliseconds: Sequence[int] = ()
    """How long each frame shows, if the file says so."""
    tags: Mapping[str, Tag] = field(default_factory=dict)
    """By name."""
    names: Mapping[str, int] = field(default_factory=dict)
    """The number of each frame that has a name."""
    order: Sequence[int] = ()
    """The order in which all the frames play, if it is not the file's."""
    offsets: frozenset[tuple[float, float]] = frozenset()
    """For each pivot that the file gives, the pixels from there to its frame's centre."""

    def has(self, name: str) -> bool:
        """Whether a frame or a tag has this name."""
        return name in self.names or name in self.tags

    def number(self, name: str) -> int:
        """Of the frame with this name, or else of the first frame of such a tag. Raises a fault if there is neither."""
        if name in self.names:
            return self.names[name]
        if name in self.tags:
            return self.tags[name].frames[0]
        shortest = {number: each for each, number in self.names.items()}.values()
        hint = suggest(name, [*self.names, *self.tags], shortest or self.tags)
        numbers = f"its frames have numbers, from 0 to {len(self.sizes) - 1}"
        raise Fault(f"'{self.file}' has no frame called {name!r:.60}", hint=hint or numbers)


def as_browsers_wait(milliseconds: int) -> int:
    """How long a frame of a GIF, PNG or WebP shows. Many files ask for 10 or less, and were made to be seen at 100."""
    return milliseconds if milliseconds > 10 else 100


def frame_bytes(sizes: Iterable[tuple[int, int]]) -> int:
    """What frames take when they are drawn, each with a rim of one pixel."""
    return sum(4 * (width + 2) * (height + 2) for width, height in sizes)


class TagRange(NamedTuple):
    """A tag as Aseprite writes it."""

    name: str
    first: int
    last: int
    direction: str
    repeat: int


def tags_of(ranges: Iterable[TagRange], count: int, file: str, limits: Limits) -> dict[str, Tag]:
    """Of a file with `count` frames. As in Aseprite, the first of two with one name is the one that is found."""
    tags: dict[str, Tag] = {}
    total = 0
    for name, first, last, direction, repeat in ranges:
        frames = range(max(first, 0), min(last + 1, count))
        if name and frames and name not in tags:
            limits.check("frames", total := total + len(frames), f"frames in the tags of '{file}'")
            frames = frames[::-1] if direction.endswith("reverse") else frames
            if direction.startswith("pingpong") and len(frames) > 1:  # each way counts as a repeat
                tags[name] = Tag([*frames, *frames[-2:0:-1]], repeat and repeat * (len(frames) - 1) + 1)
            else:
                tags[name] = Tag(frames, repeat * len(frames))
    return tags
