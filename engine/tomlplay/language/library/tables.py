"""Operations on tables."""

from tomlplay.ecs.budget import Budget
from tomlplay.language.library.intrinsics import Gives, Intrinsic
from tomlplay.language.library.lists import refuse_missing
from tomlplay.schema.collections import Item


def _pop(table: dict[Item, Item], key: Item) -> Item:
    if key not in table:
        refuse_missing(table, key)
    return table.pop(key)


def _values(budget: Budget, table: dict[Item, Item]) -> list[Item]:
    budget.make(len(table))
    return list(table.values())


GET = Intrinsic("get", dict.get, gives=Gives.ITEM)
POP = Intrinsic("pop", _pop, changes=True)
POP_OR = Intrinsic("pop", dict.pop, changes=True)
CLEAR = Intrinsic("clear", dict.clear, changes=True)
VALUES = Intrinsic("values", _values, "budget", Gives.SOME, grows=True)
