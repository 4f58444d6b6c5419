"""Operations on lists. Work that grows with a list's length is taken from the budget of steps."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, chain
from math import floor
from typing import NoReturn, TypeVar, cast

import numpy as np

from tomlplay.base import randomness
from tomlplay.base.faults import Fault, closest, did_you_mean
from tomlplay.ecs.budget import ITEMS_PER_STEP, Budget
from tomlplay.ecs.world import World
from tomlplay.language.library.intrinsics import Gives, Intrinsic
from tomlplay.language.library.numbers import number_text
from tomlplay.language.library.operations import Operand, Operation, Primitives
from tomlplay.language.library.values import finite
from tomlplay.schema.collections import Collection, CollectionType, Item, ListType, RecordType, TableType, copier
from tomlplay.schema.types import ValueType

S = TypeVar("S", list[Item], str)

FARTHEST = 2 * 10**15
"""No range reaches beyond this, so that its numbers are exact."""

MOVED_PER_STEP = 512  # items that `insert` or `pop` shifts along
_SHOWN_KEYS = 12
_QUICKER_AS_ARRAY = 200  # items


def whole(number: float, what: str = "an index") -> int:
    if number % 1:
        raise Fault(
            f"{what} must be a whole number, but this is {number_text(number)}",
            hint="round it with floor(...), or divide with //",
        )
    return int(number)


def item_text(item: Item) -> str:
    """For a message."""
    if isinstance(item, tuple | list):
        return f"[{', '.join(map(item_text, item[:_SHOWN_KEYS]))}]"
    if isinstance(item, float):
        return number_text(item)
    return str(item).lower() if isinstance(item, bool) else f"{item!r:.60}"


def refuse_missing(held: Collection | str, key: Item) -> NoReturn:
    """For an index or key that is not there."""
    if not isinstance(held, dict):
        noun, parts = ("text", "characters") if isinstance(held, str) else ("list", "items")
        hint = f"its {parts} are numbered from 0 to {len(held) - 1:,}" if held else "it is empty: test len(...) first"
        raise Fault(f"the index {key:g} is past the end of this {noun} of {len(held):,}", hint=hint)
    keys = [item_text(each) for each, _ in zip(held, range(_SHOWN_KEYS), strict=False)]
    there = f"it has {', '.join(keys)}{f' and {len(held) - len(keys):,} more' * (len(held) > len(keys))}"
    near = did_you_mean(closest(key, held, 0.75)) if isinstance(key, str) else ""
    hint = near or "test first with 'in', or write .get(key, default)"
    raise Fault(f"this table has no key {item_text(key)}: {there if held else 'it is empty'}", hint=hint)


def bounds(start: float, stop: float, step: float) -> range:
    first, last, stride = floor(start), floor(stop), floor(step)
    if start != first or stop != last or step != stride:
        for number in start, stop, step:
            whole(number, "each value of range(...)")
    if not stride:
        raise Fault("the step of range(...) cannot be 0")
    if abs(first) > FARTHEST:
        raise Fault(f"range(...) cannot start further from 0 than {FARTHEST:g}")
    return range(first, last if abs(last) < FARTHEST else max(-FARTHEST, min(last, FARTHEST)), stride)


def _range_length(p: Primitives, start: Operand, stop: Operand, step: Operand) -> Operand:
    """For a loop that waits, which arrays can run."""
    is_broken = (start % 1.0 != 0.0) | (stop % 1.0 != 0.0) | (step % 1.0 != 0.0)
    p.refuse(is_broken, "each value of range(...) must be a whole number", "round it with floor(...)")
    p.refuse(step == 0.0, "the step of range(...) cannot be 0")
    return 0.0 - p.finite((start - stop) // step)


def _range(budget: Budget, start: float, stop: float, step: float) -> list[float]:
    budget.make(len(numbers := bounds(start, stop, step)))
    if len(numbers) < _QUICKER_AS_ARRAY:
        return list(map(float, numbers))
    return (np.arange(len(numbers)) * numbers.step + numbers.start).astype(np.float64).tolist()


def listed(budget: Budget, held: Collection | str | tuple[float, float]) -> list[Item]:
    """A list's items, a table's keys, a text's characters or a vector's parts."""
    if len(held) > ITEMS_PER_STEP:
        budget.make(len(held))
    return list(held)


def _reversed(budget: Budget, items: list[Item]) -> list[Item]:
    budget.make(len(items))
    return items[::-1]


def _joined(budget: Budget, first: list[Item], second: list[Item]) -> list[Item]:
    budget.make(len(first) + len(second))
    return first + second


def _repeated(budget: Budget, items: list[Item], times: float) -> list[Item]:
    budget.make(len(items) * max(times, 0.0))
    return items * max(whole(times, "the number of repeats"), 0) if items else []


def cut(start: float | None, stop: float | None, step: float | None) -> slice:
    if step == 0:
        raise Fault("the step of a slice cannot be 0")
    return slice(*[None if number is None else whole(number) for number in (start, stop, step)])


def _sliced(budget: Budget, held: S, *ends: float | None) -> S:
    budget.spend(len(part := held[cut(*ends)]) // ITEMS_PER_STEP)
    return part


def _set_slice(budget: Budget, items: list[Item], new: list[Item], *ends: float | None) -> None:
    budget.make(len(items) + len(new))
    try:
        items[cut(*ends)] = new
    except ValueError:
        raise Fault("a slice with a step must be given as many items as it has") from None


def _delete_slice(budget: Budget, items: list[Item], *ends: float | None) -> None:
    budget.spend(len(items) // MOVED_PER_STEP)
    del items[cut(*ends)]


def _insert(budget: Budget, items: list[Item], index: float, item: Item) -> None:
    budget.fuel -= len(items) // MOVED_PER_STEP
    items.insert(max(-FARTHEST, min(whole(index), FARTHEST)), item)


def _extend(budget: Budget, items: list[Item], more: list[Item]) -> None:
    budget.make(len(more))
    items += more


def _pop_last(items: list[Item]) -> Item:
    if not items:
        raise Fault("this list is empty, so there is nothing to pop", hint="test len(...) first")
    return items.pop()


def before_pop(budget: Budget, items: list[Item], index: float) -> None:
    if not -len(items) <= index < len(items):
        refuse_missing(items, index)
    if len(items) > MOVED_PER_STEP and index != -1:
        budget.spend(len(items) // MOVED_PER_STEP)


def _pop(budget: Budget, items: list[Item], index: float) -> Item:
    before_pop(budget, items, index)
    return items.pop(whole(index))


def _index(budget: Budget, items: list[Item], item: Item) -> int:
    try:
        found = items.index(item)
    except ValueError:
        what = "this entity" if type(item) is int else "this" if isinstance(item, dict) else item_text(item)
        raise Fault(f"{what} is not in the list", hint="test first with 'in'") from None
    if found > ITEMS_PER_STEP:
        budget.spend(found // ITEMS_PER_STEP)
    return found


def _remove(budget: Budget, items: list[Item], item: Item) -> None:
    budget.fuel -= len(items) // MOVED_PER_STEP
    del items[_index(budget, items, item)]


def _count(budget: Budget, items: list[Item], item: Item) -> int:
    budget.spend(len(items) // ITEMS_PER_STEP)
    return items.count(item)


def _reverse(budget: Budget, items: list[Item]) -> None:
    budget.spend(len(items) // ITEMS_PER_STEP)
    items.reverse()


def _weigh_keys(budget: Budget, level: list[Item]) -> None:
    """Comparing lists may go through all that is in them."""
    while level and type(level[0]) is list:
        budget.make(sum(map(len, level)))
        level = [item for held in level for item in held if type(item) is list]


def _sorted(budget: Budget, items: list[Item], keys: list[Item] | None, reverse: bool) -> list[Item]:
    _weigh_keys(budget, keys or items)
    budget.spend(len(items) // 2)
    if keys is None:
        return sorted(items, reverse=reverse)
    if len(keys) >= _QUICKER_AS_ARRAY and type(keys[0]) is float:
        numbers = np.fromiter(keys, np.float64, len(keys))
        order = (-numbers if reverse else numbers).argsort(kind="stable").tolist()
    else:
        order = sorted(range(len(keys)), key=keys.__getitem__, reverse=reverse)
    return [items[index] for index in order]


def _sort(budget: Budget, items: list[Item], keys: list[Item] | None, reverse: bool) -> None:
    items[:] = _sorted(budget, items, keys, reverse)


def _shuffle(budget: Budget, items: list[Item], key: int) -> None:
    budget.spend(len(items) // 2 + ITEMS_PER_STEP)
    order = randomness.mix(key, np.arange(len(items), dtype=np.uint64)).argsort(kind="stable")
    items[:] = map(items.__getitem__, order.tolist())


def _total(budget: Budget, numbers: Sequence[float]) -> float:
    """In order. Python's own `sum` rounds differently from one version to the next."""
    if len(numbers) >= ITEMS_PER_STEP:
        budget.spend(len(numbers) // ITEMS_PER_STEP)
    total = 0.0
    for number in numbers:
        total += number
    return total if math.isfinite(total) else cast(float, finite(total))


def _extreme(name: str, choose: Callable[[list[Item]], Item]) -> Intrinsic:
    def find(budget: Budget, items: list[Item], keys: list[Item] | None) -> Item:
        if not items:
            raise Fault(f"{name}(...) of an empty list or group has no value", hint=f"write {name}(..., default=VALUE)")
        if len(items) >= ITEMS_PER_STEP or type((keys or items)[0]) is list:
            _weigh_keys(budget, keys or items)
            budget.spend(len(items) // ITEMS_PER_STEP)
        return choose(items) if keys is None else items[keys.index(choose(keys))]

    return Intrinsic(name, find, "budget", Gives.ITEM)


def _pick(items: list[Item], fraction: float) -> Item:
    if not items:
        raise Fault("this list is empty, so there is nothing to pick", hint="test len(...) first")
    return items[int(fraction * len(items))]


def _weighted(budget: Budget, weights: list[float], fraction: float) -> int:
    budget.spend(len(weights) // 2)
    totals = list(accumulate(weights))
    if not totals or min(weights) < 0 or not 0 < totals[-1] < math.inf:
        raise Fault("weights cannot be negative, and must add up to more than 0")
    last = bisect_left(totals, totals[-1])  # a share of a tiny total can round up to the whole
    return bisect_right(totals, fraction * totals[-1], hi=last)


def _nothing_first() -> NoReturn:
    raise Fault("first(...) has found nothing", hint="write first(..., default=VALUE)")


def _unpack(items: list[Item], count: float) -> list[Item]:
    if len(items) != count:
        raise Fault(f"there are {count:g} names here, but this list has {len(items):,} items")
    return items


def _ids(world: World, rows: list[int]) -> list[int]:
    world.internal.run.budget.make(len(rows))
    return world.internal.storage.ids[rows].tolist()  # type: ignore[no-any-return]


def _standing_for(world: World, ids: list[int], entity: int) -> int:
    """An entity that is gone reads as none, so none is sought as the first such."""
    if entity or not ids:
        return entity
    world.internal.run.budget.spend(len(ids) // ITEMS_PER_STEP + ITEMS_PER_STEP)
    gone = (world.internal.storage.find(np.array(ids)) < 0).nonzero()[0]
    return ids[gone[0]] if len(gone) else 0


RANGE_LENGTH = Operation("range_length", _range_length)
RANGE = Intrinsic("range", _range, "budget", grows=True)
LISTED = Intrinsic("listed", listed, "budget", Gives.SOME, grows=True)
REVERSED = Intrinsic("reversed", _reversed, "budget", Gives.SOME, grows=True)
JOINED = Intrinsic("+", _joined, "budget", Gives.REPEATS, grows=True)
REPEATED = Intrinsic("*", _repeated, "budget", Gives.REPEATS, grows=True)
SLICE = Intrinsic("slice", _sliced, "budget", Gives.SOME, grows=True)
TEXT_SLICE = Intrinsic("slice", _sliced, "budget", makes_text=True)
SET_SLICE = Intrinsic("set_slice", _set_slice, "budget", changes=True, grows=True)
DELETE_SLICE = Intrinsic("delete_slice", _delete_slice, "budget", changes=True)
INSERT = Intrinsic("insert", _insert, "budget", changes=True, grows=True)
EXTEND = Intrinsic("extend", _extend, "budget", changes=True, grows=True)
POP_LAST = Intrinsic("pop", _pop_last, changes=True)
POP = Intrinsic("pop", _pop, "budget", changes=True)
REMOVE = Intrinsic("remove", _remove, "budget", changes=True)
CLEAR = Intrinsic("clear", list.clear, changes=True)
INDEX_OF = Intrinsic("index", _index, "budget", whole=True)
COUNT = Intrinsic("count", _count, "budget", whole=True)
REVERSE = Intrinsic("reverse", _reverse, "budget", changes=True)
SORTED = Intrinsic("sorted", _sorted, "budget", Gives.SOME, grows=True)
SORT = Intrinsic("sort", _sort, "budget", changes=True)
SHUFFLE = Intrinsic("shuffle", _shuffle, "budget", changes=True)
TOTAL = Intrinsic("sum", _total, "budget")
EXTREMES = {"min": _extreme("min", min), "max": _extreme("max", max)}
PICK = Intrinsic("pick", _pick, gives=Gives.ITEM)
WEIGHTED = Intrinsic("weighted", _weighted, "budget", whole=True)
NOTHING_FIRST = Intrinsic("found_nothing", _nothing_first)
UNPACK = Intrinsic("unpack", _unpack, gives=Gives.ITEM)
IDS = Intrinsic("ids", _ids, "world", grows=True)
STANDING_FOR = Intrinsic("standing_for", _standing_for, "world")


def weigh(budget: Budget, value_type: ValueType, level: list[Item]) -> None:
    """Take the steps for going through some collections of a type, and all that is in them.

    It goes level by level, since a list that repeats one of lists can stand for more than there is time to count.
    """
    budget.make(sum(map(len, level)))
    budget.fuel -= len(level) // 2
    match value_type:
        case ListType(item=item) | TableType(item=item) if value_type.is_nested and level:
            weigh(budget, item, list(chain(*map(dict.values, level) if value_type.name == "table" else level)))
        case RecordType():
            for key, part in value_type.fields:
                if isinstance(part, CollectionType) and level:
                    weigh(budget, part, [held[key] for held in level])


@cache
def copying(value_type: CollectionType) -> Intrinsic:
    copy, is_nested = copier(value_type), value_type.is_nested

    def run(budget: Budget, held: Collection) -> Item:
        if is_nested or len(held) > ITEMS_PER_STEP:
            weigh(budget, value_type, [held])
        return copy(held)

    return Intrinsic("copy", run, "budget", grows=True)


@cache
def weighing(value_type: ValueType) -> Intrinsic:
    """Gives a nested collection as it is, and spends the steps that going through all of it would take."""

    def run(budget: Budget, held: Collection) -> Item:
        weigh(budget, value_type, [held])
        return held

    return Intrinsic("weighed", run, "budget", Gives.ITEM)
