"""Operations on number fields that also take a name, as `sprite.frame` does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from itertools import repeat
from typing import Any

import numpy as np

from tomlplay.base import symbols
from tomlplay.base.faults import Fault
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.operations import Operation
from tomlplay.schema.declarations import Naming

_KEPT = 4096  # texts whose numbers one comparison remembers


@dataclass(eq=False, repr=False)
class Numbering(Operation):
    """Of the number field, its name field and the naming's context: the number, even if the name was just given."""

    naming: Naming


@dataclass(eq=False, repr=False)
class NameTest(Operation):
    """Of a text, a number and the naming's context: whether the text is one of that number's names."""

    naming: Naming


def numbering(naming: Naming, game: GamePlan) -> Numbering:
    look_up = partial(_for_each, cache(lambda name, *context: naming.number_of(game, symbols.NAMES[name], *context)))

    def numbered(number: Any, *given: Any) -> Any:
        waiting = number == naming.stand_in
        if not isinstance(number, np.ndarray):
            return look_up(*given) if waiting else number
        if waiting.any():
            number = number.copy()
            number[waiting] = look_up(*(each[waiting] if np.ndim(each) else each for each in given))
        return number

    return Numbering("numbered", lambda p, *given: p.call(numbered, *given), naming)


def name_test(naming: Naming, game: GamePlan) -> NameTest:
    count_of = cache(partial(naming.count_of, game))

    @lru_cache(_KEPT)
    def number_of(*given: Any) -> Any:
        try:
            return naming.number_of(game, *given)
        except Fault:
            return -1

    def test(text: Any, number: Any, *context: Any) -> Any:
        wanted, count = _for_each(number_of, text, *context), _for_each(count_of, *context)
        if not isinstance(number, np.ndarray):
            return number // 1 % count == wanted
        whole = np.floor(number)
        return whole - np.floor(whole / count) * count == wanted  # numpy's % takes ten times as long

    return NameTest("is_name_of", lambda p, *given: p.call(test, *given), naming)


def _is_uniform(column: Any) -> bool:
    return isinstance(column, np.ndarray) and len(column) > 0 and bool((column == column[0]).all())


def _for_each(function: Callable[..., Any], *given: Any) -> Any:
    """For single values and columns. It gives one number if all the rows are alike."""
    given = tuple(each.item(0) if _is_uniform(each) else each for each in given)
    if np.ndarray not in map(type, given):
        return function(*given)
    return np.fromiter(map(function, *(each.tolist() if np.ndim(each) else repeat(each) for each in given)), float)
