"""Operations on number fields that also take a name, as `sprite.frame` does."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from tomlplay.base.arrays import Array
from tomlplay.ecs.plan import GamePlan
from tomlplay.language.library.operations import Operation
from tomlplay.schema.declarations import Naming


@dataclass(eq=False, repr=False)
class Numbering(Operation):
    """Of the number field, its name field and the naming's context: the number, even if the name was just given."""

    naming: Naming


@dataclass(eq=False, repr=False)
class NameTest(Operation):
    """Of a text, a number and the naming's context: whether the text is one of that number's names."""

    naming: Naming


def numbering(naming: Naming, game: GamePlan) -> Numbering:
    look_up = partial(_for_each, partial(naming.number_of, game), float)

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
    test = partial(_for_each, partial(naming.is_name_of, game), bool)
    return NameTest("is_name_of", lambda p, *given: p.call(test, *given), naming)


def _for_each(function: Callable[..., Any], dtype: type, *given: Any) -> Any:
    """Call a function of single values once for each combination that some columns and single values have."""
    varied = [place for place, each in enumerate(given) if isinstance(each, np.ndarray)]
    if not varied:
        return function(*given)
    result: Array = np.empty(len(given[varied[0]]), dtype)
    if len(result):
        single = [each.item(0) if place in varied else each for place, each in enumerate(given)]
        varied = [place for place in varied if (given[place] != single[place]).any()]

        @cache
        def call(*values: Any) -> Any:
            for place, value in zip(varied, values, strict=True):
                single[place] = value
            return function(*single)

        result[:] = list(map(call, *(given[place].tolist() for place in varied))) if varied else call()
    return result
