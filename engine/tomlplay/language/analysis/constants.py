"""Which constants can reach a place in the code.

`tracing` gives each place a `Flow`, and notes what is stored where and what is used as a name. Nothing is worked out
until a `Solver` is asked.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any

from tomlplay.base.faults import Fault, Place
from tomlplay.language.ir.nodes import Template
from tomlplay.schema.declarations import Field
from tomlplay.schema.types import Family, ValueType

MOST_VALUES = 10_000
"""That are followed for one expression."""
_MOST_STEPS = 300_000  # values worked out for one game
_MOST_DEPTH = 60  # computed values that need one another


class Flow:
    """Where an expression's value comes from."""

    __slots__ = ()


@dataclass(eq=False, frozen=True, slots=True)
class Unknown(Flow):
    source: str = ""
    """The plugin's function, or the name that a trigger provides, that gives the value."""


@dataclass(eq=False, frozen=True, slots=True)
class Literal(Flow):
    value: Any
    place: Place | None = None
    places: Mapping[str, Place] | None = None
    """For an entry of `data`, where each text inside it is written."""


@dataclass(eq=False, frozen=True, slots=True)
class OneOf(Flow):
    options: tuple[Flow, ...]


@dataclass(frozen=True, slots=True)
class Stored(Flow):
    """Whatever is written to a var, to a field of these prefabs or to a field of an event."""

    key: Hashable
    family: Family | None = None
    initial: bool = False
    """It is read before anything can have been assigned."""


@dataclass(eq=False, frozen=True, slots=True)
class Computed(Flow):
    function: Callable[..., Any]
    operands: tuple[Flow, ...]
    many: bool = False
    """The function gives all the values that are possible, in place of one."""
    conditional: bool = False
    """The game has a way to tell whether the value is fit for use."""


@dataclass(eq=False, frozen=True, slots=True)
class Narrowest(Flow):
    """`exact` if all its values are known, and else `wide`."""

    exact: Flow
    wide: Flow


UNKNOWN = Unknown()


@dataclass(eq=False, frozen=True, slots=True)
class Site:
    """A place in the code, as it runs in one scene."""

    place: Place
    """Where it is written."""
    scene: str | None
    """None for code of the whole game."""
    guarded: bool
    """It runs only if a condition holds."""


@dataclass(eq=False, frozen=True, slots=True)
class Write:
    flow: Flow
    family: Family | None = None
    initial: bool = False
    site: Site | None = None


@dataclass(eq=False, frozen=True, slots=True)
class Use:
    """A text that must name something. `check` raises a fault for one that does not."""

    site: Site
    flow: Flow
    check: Callable[[str], object]
    category: Hashable
    """Equal for uses whose checks are."""


@dataclass(eq=False, frozen=True, slots=True)
class CallSite:
    """One call in the game's code."""

    _internal = ("types",)

    site: Site
    """Where it is."""
    arguments: dict[str, Flow]
    """The flow of each, by its parameter's name, for `Audit.check` and `Audit.values`."""
    types: dict[str, ValueType]
    plugin: str
    """The one that added the function."""


@dataclass(eq=False)
class Flows:
    """What tracing a game has noted."""

    writes: dict[Hashable, list[Write]] = field(default_factory=dict)
    uses: list[Use] = field(default_factory=list)
    calls: dict[str, list[CallSite]] = field(default_factory=dict)
    """By the name of the plugin's function or action."""
    comparisons: list[tuple[Site, Flow, Flow]] = field(default_factory=list)
    """Tests for equality, each both ways round."""
    sought: dict[Hashable, list[Flow]] = field(default_factory=dict)
    """What comes before `in`, by the category of the uses that such a test guards."""
    first_values: dict[tuple[Template, str | None], dict[Field, Flow]] = field(default_factory=dict)
    """For each template in each scene, those of its vars, and of its components' texts, names and tables."""
    latent: list[tuple[str | None, Fault]] = field(default_factory=list)
    """Faults that show only once their code runs, each with its scene."""
    shared: dict[Hashable, Flow] = field(default_factory=dict)
    """The entries of `data`, and their items. All their readers share these, so that each is solved once."""

    def write(
        self,
        key: Hashable,
        flow: Flow,
        family: Family | None = None,
        *,
        initial: bool = False,
        site: Site | None = None,
    ) -> None:
        self.writes.setdefault(key, []).append(Write(flow, family, initial, site))

    def compare(self, site: Site, left: Flow, right: Flow) -> None:
        self.comparisons += [(site, left, right), (site, right, left)]


class Doubt(IntEnum):
    """How far it is from certain that a value arrives."""

    NONE = 0
    STATE = 1
    """It has been stored on the way, so a condition may keep it out."""
    REPLACED = 2
    """It is the first value of something that is also assigned."""
    COMBINED = 3
    """It is made of several parts that vary, and these may never come together."""


@dataclass(eq=False, frozen=True, slots=True)
class Known:
    """A constant that can arrive somewhere."""

    _internal = ("parts", "places")
    value: Any
    """In stored form: a name is its code in `Names.table`."""
    place: Place | None = None
    """Where it is written, or the part of it that varies."""
    parts: tuple[Any, ...] = ()
    """The value, and what it is made from that varies."""
    doubt: Doubt = Doubt.NONE
    """True if the game may never get there with it."""
    places: Mapping[str, Place] | None = None


@dataclass(eq=False)
class Values:
    known: dict[Any, Known] = field(default_factory=dict)
    unknown: set[str] = field(default_factory=set)
    """The sources of other values; "" for one that has no name."""

    def add(self, found: Known) -> None:
        old = self.known.get(found.value)
        if old is None and len(self.known) == MOST_VALUES:
            self.unknown.add("")
        elif old is None or found.doubt < old.doubt:
            self.known[found.value] = found


class Solver:
    def __init__(self, flows: Flows, *, other_writers: bool) -> None:
        """With `other_writers`, anything that is stored may also be assigned by what is not the game's code."""
        self._flows, self._outside = flows, [Write(UNKNOWN)] * other_writers
        self._solved: dict[Flow, Values] = {}
        self._depth = self._steps = 0

    def forget(self) -> None:
        """More has been written."""
        self._solved.clear()

    def values(self, flow: Flow) -> Values:
        """A value that is computed from itself, as a counter is, has the known values of its other sources."""
        if flow not in self._solved:
            self._solved[flow] = Values(unknown={""})
            if isinstance(flow, Literal) or (self._depth < _MOST_DEPTH and self._steps < _MOST_STEPS):
                self._depth += 1
                self._solved[flow] = self._solve(flow)
                self._depth -= 1
        return self._solved[flow]

    def _solve(self, flow: Flow) -> Values:
        match flow:
            case Literal(value, place, places):
                return Values({value: Known(value, place, (value,), places=places)})
            case Computed():
                return self._computed(flow)
            case Narrowest(exact, wide):
                return self.values(wide if self.values(exact).unknown else exact)
            case OneOf() | Stored():
                return self._joined(flow)
        return Values(unknown={flow.source if isinstance(flow, Unknown) else ""})

    def _joined(self, start: Flow) -> Values:
        result, queue = Values(), [(start, Doubt.NONE)]
        seen = set(queue)
        for flow, doubt in queue:
            if isinstance(flow, OneOf | Stored):
                steps = dict.fromkeys((source, max(doubt, added)) for source, added in self._sources(flow))
                queue += [step for step in steps if step not in seen]
                seen.update(steps)
                self._steps += len(steps)
                continue
            values = self.values(flow)
            self._steps += len(values.known)
            result.unknown |= values.unknown
            for found in values.known.values():
                result.add(found if found.doubt >= doubt else replace(found, doubt=doubt))
        return result

    def _sources(self, flow: OneOf | Stored) -> Iterable[tuple[Flow, Doubt]]:
        if isinstance(flow, OneOf):
            return [(option, Doubt.NONE) for option in flow.options]
        writes = [write for write in self._flows.writes.get(flow.key, ()) if _overlap(write.family, flow.family)]
        writes = [write for write in writes + self._outside if write.initial or not flow.initial]
        first = Doubt.STATE if all(write.initial for write in writes) else Doubt.REPLACED
        return [(write.flow, first if write.initial else Doubt.STATE) for write in writes] or [(UNKNOWN, Doubt.NONE)]

    def _computed(self, flow: Computed) -> Values:
        operands = [self.values(operand) for operand in flow.operands]
        result = Values(unknown={"" for operand in operands if operand.unknown})
        if math.prod(len(operand.known) for operand in operands) > MOST_VALUES:
            return Values(unknown={""})
        varying = [number for number, operand in enumerate(operands) if operand.unknown or len(operand.known) > 1]
        least = Doubt.COMBINED if len(varying) > 1 else Doubt.STATE if flow.conditional else Doubt.NONE
        for given in itertools.product(*(operand.known.values() for operand in operands)):
            telling = [given[number] for number in varying] or [each for each in given if each.doubt] or given
            place = next((each.place for each in telling if each.place), None)
            places = next((each.places for each in given if each.places), None)
            parts = tuple({part: None for each in telling if not each.places for part in each.parts})
            parts += tuple(each.value for each in telling if each.places and isinstance(each.value, str))
            doubt = max([least, *(each.doubt for each in given)])
            with suppress(Fault):
                found = flow.function(*(each.value for each in given))
                for value in itertools.islice(found, MOST_VALUES + 1) if flow.many else [found]:
                    self._steps += 1
                    result.add(Known(value, (places or {}).get(value, place), (value, *parts), doubt, places))
            if self._steps > _MOST_STEPS:
                result.unknown.add("")
                break
        return result


def _overlap(first: Family | None, second: Family | None) -> bool:
    return first is None or second is None or not first.codes.isdisjoint(second.codes)
