"""The methods of texts, and collections as text."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import cast

from tomlplay.base.faults import Fault
from tomlplay.ecs.budget import ITEMS_PER_STEP, Budget
from tomlplay.ecs.memory import text_bytes
from tomlplay.ecs.world import World
from tomlplay.graphics.colors import color_text
from tomlplay.language.library.intrinsics import Intrinsic
from tomlplay.language.library.lists import FARTHEST, whole
from tomlplay.language.library.text import Formatter, check_length, entity_text
from tomlplay.language.library.values import finite
from tomlplay.schema import types
from tomlplay.schema.collections import CollectionType, Item, ListType, RecordType, TableType, TupleType
from tomlplay.schema.types import EntityType, ValueType

CHARACTERS_PER_STEP = 64

_NUMBER = re.compile(r" *+[-+]?+(?:[0-9]++\.?+[0-9]*+|\.[0-9]++) *+")
_Show = Callable[[World, Item], str]


def _split(world: World, text: str, separator: str | None) -> list[str]:
    if separator == "":
        raise Fault("a text cannot be split at nothing", hint="for its characters, write list(text)")
    world.internal.run.budget.make(len(words := text.split(separator)))
    world.internal.run.budget.spend(len(text) // CHARACTERS_PER_STEP)
    world.internal.run.memory.claim_text(text_bytes(words))
    return words


def _join(world: World, separator: str, texts: list[str]) -> str:
    world.internal.run.budget.spend(len(texts) // ITEMS_PER_STEP)
    check_length(world.game.limits, sum(map(len, texts)) + len(separator) * (len(texts) - 1))
    return separator.join(texts)


def _strip(budget: Budget, text: str, characters: str | None) -> str:
    stripped = text.strip(characters)
    budget.spend(
        (len(text) - len(stripped)) * (1 + len(characters or "") // CHARACTERS_PER_STEP) // CHARACTERS_PER_STEP
    )
    return stripped


def _replace(world: World, text: str, old: str, new: str) -> str:
    world.internal.run.budget.spend(len(text) // CHARACTERS_PER_STEP)
    check_length(world.game.limits, len(text) + text.count(old) * (len(new) - len(old)))
    return text.replace(old, new)


def _number_in(text: str, default: float | None) -> float:
    if _NUMBER.fullmatch(text):
        return cast(float, finite(float(text) + 0.0))
    if default is None:
        raise Fault(f"the text {text!r:.60} spells no number", hint="for such a text, give default=...")
    return default


NUMBER_IN = Intrinsic("number", _number_in)


def _repeat(world: World, text: str, times: float) -> str:
    count = max(min(whole(times, "the number of repeats"), FARTHEST), 0) if text else 0
    check_length(world.game.limits, len(text) * count)
    return text * count


UPPER = Intrinsic("upper", str.upper, makes_text=True)
LOWER = Intrinsic("lower", str.lower, makes_text=True)
STRIP = Intrinsic("strip", _strip, "budget", makes_text=True)
SPLIT = Intrinsic("split", _split, "world", grows=True)
JOIN = Intrinsic("join", _join, "world", makes_text=True)
REPLACE = Intrinsic("replace", _replace, "world", makes_text=True)
REPEAT = Intrinsic("*", _repeat, "world", makes_text=True)
STARTS_WITH = Intrinsic("startswith", str.startswith)
ENDS_WITH = Intrinsic("endswith", str.endswith)


def showing(value_type: CollectionType, formatter: Callable[[ValueType], Formatter]) -> Intrinsic:
    """Items have ", " between them, and those of a table follow their keys. One inside another has brackets."""

    def shower(shown: ValueType, *, inside: bool = True) -> _Show:
        match shown:
            case ListType(item=item):
                each = shower(item)
                return partial(
                    _listing, "[{}]" if inside else "{}", lambda world, held: (each(world, it) for it in held)
                )
            case TableType(key=key, item=item):
                name, each = shower(key), shower(item)

                def pieces(world: World, held: Item) -> Iterable[str]:
                    return (f"{name(world, key)}: {each(world, item)}" for key, item in held.items())

            case RecordType():
                parts = {key: shower(part) for key, part in shown.fields}
                pattern = "{1}" if isinstance(shown, TupleType) else "{0}: {1}"

                def pieces(world: World, held: Item) -> Iterable[str]:
                    return (pattern.format(key, show(world, held[key])) for key, show in parts.items())

            case EntityType():
                return lambda world, entity: entity_text(world, world.internal.storage.find_one(entity))
            case _:
                plain = formatter(shown.plain)
                return lambda world, item: plain(color_text(item) if shown is types.COLOR else item)
        return partial(_listing, "[{}]" if inside else "{}", pieces)

    return Intrinsic("show", shower(value_type, inside=False), "world", makes_text=True)


def _listing(pattern: str, pieces: Callable[[World, Item], Iterable[str]], world: World, held: Item) -> str:
    texts, length, limits = [], 0, world.game.limits
    for text in pieces(world, held):
        texts.append(text)
        check_length(limits, (length := length + len(text) + 2) - 2)
    world.internal.run.budget.spend(len(texts))
    return pattern.format(", ".join(texts))
