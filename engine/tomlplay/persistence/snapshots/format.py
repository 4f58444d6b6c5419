"""The shape of a snapshot. Saves and replays hold these very keys, so changing one raises `VERSION`.

A snapshot holds names, never codes or rows, so any process can read it. One that comes from a file only claims to have
this shape: `restoring` checks each value as it reads it.
"""

from collections.abc import Mapping, Sequence
from typing import NotRequired, TypeAlias, TypedDict

from tomlplay.base.arrays import Array, Ints
from tomlplay.input.state import InputType

VERSION = 2

PlainData: TypeAlias = "bool | int | float | str | Array | Sequence[PlainData] | Mapping[str, PlainData] | None"
"""What JSON holds, and arrays without objects. Reading it runs no code."""

PackedColumn: TypeAlias = Array | float
"""A value for each row, or the one value that all rows have."""


class PackedField(TypedDict):
    """A field of many entities or events."""

    kind: str
    """The name of its type."""
    names: NotRequired[list[str]]
    """For texts, names and the JSON of lists: the distinct ones, sorted. `values` then holds indexes into this."""
    values: list[PackedColumn]
    """A column for each axis."""
    objects: NotRequired[bool]
    """Whether `names` are the texts of Python objects, in a field whose type is usually kept in a column."""
    tagged: NotRequired["PackedField"]
    """The same texts with the classes of enums and special dicts, if there are any. It is not hashed."""


class SavedVar(TypedDict):
    kind: str
    """The name of its type."""
    value: float | str | list[float]
    """A timer is in ticks, and a list or table is JSON."""
    first_keys: NotRequired[list[str]]
    """Of a table, as the files gave it. Keys that they have gained since are added on loading."""


class SavedTable(TypedDict):
    """The entities of a scene that have the same components and vars."""

    components: list[str]
    vars: list[str]
    buried: bool
    """Whether these are destroyed rows, which a `destroyed` rule has yet to see."""
    count: int
    fields: dict[str, PackedField]
    """The id, birth key and prefab, and then the rest in order of their keys. An empty table has none."""
    given: PackedField | None
    """Which fields each entity's spawn set. None for an empty table, or where it is not known."""
    places: Ints | int
    """Where tables share a range of rows, each entity's place in it, and else 0."""


class SavedEvents(TypedDict):
    """What waits in one event queue."""

    count: int
    fields: dict[str, PackedField]


class SavedWaiting(TypedDict):
    """The matches of one rule or button that are waiting, oldest first."""

    count: int
    waits: PackedColumn
    """The number of the wait at which each is."""
    ticks: PackedColumn
    """Until each is due."""
    entities: list[PackedColumn]
    """The ids that each binding has."""
    variables: dict[str, dict[str, PackedField]]
    """By the number of a wait, for the matches that are there. Their lists and tables are all under one key."""


SavedResource: TypeAlias = dict[str, PlainData]
"""A resource's attributes."""


class SavedResources(TypedDict):
    """By their stored names. A resource that is as new is left out."""

    resources: dict[str, SavedResource]
    cosmetic: dict[str, SavedResource]
    """Those that are not hashed."""


class SavedScene(SavedResources):
    name: str
    serial: int
    """How many scenes the run had entered, with this one."""
    ticks: int
    view: list[float]
    """Its area's left, top, width and height, then its corner and its zoom."""
    vars: dict[str, SavedVar]
    mail: dict[str, SavedEvents]
    """The event queues that are not empty."""
    stripped: bool
    """Whether an entity may lack a component or var that its prefab has."""
    area: list[float]
    """As the files gave it. This and the next two tell an edit from a change that was made while running."""
    prefabs: dict[str, list[str]]
    """The components of each prefab that has entities."""
    prefab_vars: dict[str, list[str]]
    """Their vars."""
    tables: list[SavedTable]
    room: NotRequired[str]
    """For a scene that is to be remembered, what tells it from others of its name."""
    closed: NotRequired[bool]
    """It has been left, and is remembered."""
    entered: NotRequired[int]
    arrivals: NotRequired[list[int]]
    """These two are as in `World`."""
    waiting: NotRequired[dict[str, SavedWaiting]]
    """By the name of the rule or button."""
    outlines: NotRequired[dict[str, dict[str, list[str]]]]
    """For each of those, a mark for each statement of its code, under "", and of the actions that it is inside."""


SavedPointer: TypeAlias = tuple[list[float] | None, bool]
"""A point, if there is one, and whether it is on the screen rather than in the field."""
SavedInputEvent: TypeAlias = tuple[InputType, str, list[float] | None, bool]
"""Its type and its key, followed by a `SavedPointer`."""


class SavedInput(TypedDict):
    down: list[str]
    axes: dict[str, float]
    pointer: SavedPointer
    latest_pointer: SavedPointer
    waiting: list[SavedInputEvent]
    muted: bool


class Snapshot(SavedResources):
    version: NotRequired[int]
    """Version 1 lacks it. `upgrading` brings earlier versions to this shape."""
    tick: int
    seed: int
    tick_rate: float
    next_id: int
    entries: int
    """How many scenes have been entered."""
    finished: bool
    vars: dict[str, SavedVar]
    input: SavedInput
    bindings: dict[str, list[str]]
    """The keys of each action that the player has rebound."""
    called: list[str]
    """The functions in use. A script's `do` can have woken systems that the game itself never needs."""
    scenes: list[SavedScene]
    """The closed ones, and then the open ones from the bottom up."""


UNHASHED_KEYS = frozenset(
    {
        "area",
        "bindings",
        "called",
        "cosmetic",
        "given",
        "outlines",
        "places",
        "prefab_vars",
        "prefabs",
        "stripped",
        "tagged",
        "version",
    }
)
"""Of a snapshot, a scene, a table or a field."""
