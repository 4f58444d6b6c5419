"""Places in a user's files, and the faults that point at them."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Literal, NamedTuple

from tomlplay.base.paths import is_shared_file, short_name
from tomlplay.base.spelling import could_mean

_SHOWN_WIDTH = 160  # characters of a long line shown around a fault
_SHOWN_AFTER = 30  # of those, the fewest that follow the fault
_MOST_FAULTS = 500
_MOST_LISTED = 16  # choices in a hint
_MOST_CHOICES = 1_000  # names compared in search of a near spelling
_LONGEST_NAME = 100  # characters of a name that are compared
_UNPRINTABLE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(eq=False, frozen=True)
class Source:
    """The text of one file. `name` is its path as the user would type it."""

    name: str
    text: str

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]


class Place(NamedTuple):
    """A character of a source. Lines and columns count from 1."""

    source: Source
    """The file, with its `name` and `text`."""
    offset: int = 0
    """In characters from its start."""

    @property
    def line(self) -> int:
        """Counted from 1."""
        return bisect_right(self.source.line_starts, self.offset)

    @property
    def column(self) -> int:
        """Counted from 1, in characters."""
        return self.offset - self.source.line_starts[self.line - 1] + 1

    def excerpt(self) -> str:
        """The line, with a caret under the character."""
        text = self.source.text
        start, cut = self.offset - self.column + 1, ""
        if self.column > _SHOWN_WIDTH - _SHOWN_AFTER:
            start, cut = self.offset - _SHOWN_WIDTH // 2, "..."
        line = text[start : start + _SHOWN_WIDTH].partition("\n")[0].rstrip()
        if not line:
            return ""
        indent = len(printable(cut + text[start : self.offset]).expandtabs(4))
        margin = f"{self.line:>5} | "
        return f"{margin}{printable(cut + line).expandtabs(4)}\n{'| ':>{len(margin)}}{' ' * indent}^"

    def __str__(self) -> str:
        return f"{short_name(self.source.name)}:{self.line}:{self.column}"


class Fault(Exception):
    """Something wrong with a user's files or input, to be shown without a traceback."""

    _internal = ("rank",)

    def __init__(
        self,
        message: str,
        place: Place | None = None,
        hint: str = "",
        *,
        severity: Literal["error", "warning"] = "error",
    ) -> None:
        super().__init__(message)
        self.message = message
        """What is wrong, in everyday words."""
        self.place = place
        """Where, if that is known."""
        self.hint = hint
        """What to do about it."""
        self.severity = severity
        """"error", or "warning" for what does not stop a game from loading."""
        self.notes: list[str] = []
        """Further lines, such as the tick or the values of operands."""
        self.rank = 0
        """Among matches that run together, the turn of the one that faulted."""

    def at(self, place: Place | None) -> "Fault":
        """Give the fault a place, unless it has a more exact one already."""
        self.place = self.place or place
        return self

    def __str__(self) -> str:
        lines = [printable(f"{self.place or 'tomlplay'}: {self.severity}: {self.message}")]
        lines.append(self.place.excerpt() if self.place else "")
        lines.append(printable(f"  hint: {self.hint}") if self.hint else "")
        lines += [printable(f"  {note}") for note in self.notes]
        return "\n".join(filter(None, lines))


class Reported(Fault):
    """Gives up on something whose cause has been reported already, so that one mistake gives one message."""

    def __init__(self) -> None:
        super().__init__("this depends on something that has a fault")


class Faults(Fault):
    """Every fault found while loading."""

    def __init__(self, faults: list[Fault]) -> None:
        first = next(fault for fault in faults if fault.severity == "error")
        super().__init__(first.message, first.place, first.hint)
        self.faults = faults

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class GiveUp(Exception):
    """Ends a check early. It is no Fault, so that nothing on the way takes it for one more and carries on."""

    def __init__(self, faults: list[Fault]) -> None:
        self.faults = faults


class Report:
    """Collects faults so that all are shown at once. One reached twice, as through inheritance, counts once."""

    _internal = ("count", "copy", "raise_if_failed", "withdraw")

    def __init__(self) -> None:
        self._faults: dict[tuple[Place | None, str], Fault] = {}
        self.count = 0
        """How many faults have been added, repeats included."""
        self.in_use: dict[str, set[str]] = {"var": set(), "scene": set()}
        """A plugin's check adds the vars that it reads and the scenes that it opens, to spare them a warning."""

    def add(self, fault: Fault) -> None:
        """Record a fault or a warning."""
        self.count += 1
        if isinstance(fault, Faults):
            for each in fault.faults:
                self.add(each)
        elif not isinstance(fault, Reported):
            old = self._faults.setdefault((fault.place, fault.message), fault)
            if (old.severity, fault.severity) == ("warning", "error"):
                self._faults[fault.place, fault.message] = fault
            if len(self._faults) == _MOST_FAULTS and self.failed:
                raise GiveUp([*self.faults, Fault(f"checking stopped after {_MOST_FAULTS} faults")])

    def copy(self) -> "Report":
        other = Report()
        other._faults, other.count = dict(self._faults), self.count
        return other

    def withdraw(self, faults: list[Fault]) -> None:
        for fault in faults:
            del self._faults[fault.place, fault.message]

    def error(self, message: str, place: Place | None, hint: str = "") -> None:
        """Record a fault, so that the game does not load."""
        self.add(Fault(message, place, hint))

    def warn(self, message: str, place: Place | None, hint: str = "") -> None:
        """Record something that is likely to be a mistake."""
        self.add(Fault(message, place, hint, severity="warning"))

    @contextmanager
    def catching(self, place: Place | None = None) -> Iterator[None]:
        """Record a fault raised in the block, at `place` if it has none, and carry on after the block."""
        try:
            yield
        except Fault as fault:
            self.add(fault.at(place))

    @property
    def faults(self) -> list[Fault]:
        """Errors and warnings, by file and position."""
        return sorted(
            self._faults.values(), key=lambda f: (f.place.source.name, f.place.offset) if f.place else ("", 0)
        )

    @property
    def failed(self) -> bool:
        """Whether there is an error among them."""
        return any(fault.severity == "error" for fault in self._faults.values())

    def raise_if_failed(self) -> None:
        if self.failed:
            raise Faults(self.faults)


def printable(text: str) -> str:
    """`text` with control characters spelled out, so that it cannot steer a terminal."""
    return text if text.isprintable() else _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def faults_in(fault: Fault) -> list[Fault]:
    return fault.faults if isinstance(fault, Faults) else [fault]


def errors_in(fault: Fault) -> list[Fault]:
    return [each for each in fault.faults if each.severity == "error"] if isinstance(fault, Faults) else [fault]


def cause_of(error: OSError) -> str:
    """The system's words for a failure, to end a message with."""
    return (error.strerror or str(error)).lower()


def closest(word: str, choices: Iterable[str], likeness: float = 0.5, *, is_prose: bool = False) -> str:
    """The choice that `word` most likely stands for, or "" if none fits. `likeness` is the least, from 0 to 1."""
    import difflib

    word, by_lower_case = word[:_LONGEST_NAME], {choice.lower(): choice for choice in islice(choices, _MOST_CHOICES)}
    close = map(
        by_lower_case.__getitem__, difflib.get_close_matches(word.lower(), by_lower_case, _MOST_LISTED, likeness)
    )
    return next((choice for choice in close if is_prose or could_mean(word, choice)), "")


def did_you_mean(meant: str) -> str:
    """A hint, unless `meant` is empty."""
    return meant and f"did you mean '{meant}'?"


def suggest(word: str, choices: Iterable[str], examples: Iterable[str] = ()) -> str:
    """A hint that gives the nearest spelling; or else the first `examples`, or all the choices if they are few."""
    listed = {choice.lower(): choice for choice in islice(choices, _MOST_CHOICES)}.values()
    shown = [*islice(examples, _MOST_LISTED + 1)] or [*listed] * (len(listed) <= _MOST_LISTED)
    shown[_MOST_LISTED:] = ["..."] * (len(shown) > _MOST_LISTED)
    return did_you_mean(closest(word, listed)) or (f"choose from: {', '.join(shown)}" if shown else "")


def is_shared(place: Place | None) -> bool:
    """Whether something is the engine's own, or in a file that comes with it for any game to include."""
    return place is None or is_shared_file(place.source.name)
