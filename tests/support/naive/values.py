"""Values, and the operations on them that need no game."""

import ast
import itertools
import math
import operator
from decimal import ROUND_FLOOR, Decimal

LONGEST = 300  # items or characters


class Broken(Exception):
    """A fault while running. `code` is the piece of the game that has it."""

    def __init__(self, code):
        super().__init__(code)
        self.code = code


class TooBusy(Exception):
    """The game has grown past what is worth interpreting."""


class Thing:
    def __init__(self, number, prefab, definition):
        self.id, self.prefab, self.definition = number, prefab, definition
        self.fields, self.timers, self.links, self.alive = {}, {}, set(), True


class View(list):
    """A new list whose items may be those of other collections. Binding it to a name copies them."""


class TableView(dict):
    """The same for a table."""


class Group(list):
    """Entities that are passed over once they are destroyed."""


def shown(value):
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return ", ".join(f"[{shown(item)}]" if isinstance(item, list) else shown(item) for item in value)
    if isinstance(value, float):
        written = Decimal(repr(value))
        step = Decimal(1).scaleb(0 if value.is_integer() else min(max(written.adjusted() - 14, -9), 0))
        return f"{(written + step / 2).quantize(step, ROUND_FLOOR).normalize():zf}"
    return str(value)


def arithmetic(op, left, right):
    if isinstance(left, tuple):
        return tuple(arithmetic(op, left[n], right[n] if isinstance(right, tuple) else right) for n in (0, 1))
    if isinstance(left, str | list):
        result = left + right if isinstance(op, ast.Add) else left * whole(right)
        if len(result) > LONGEST:
            raise TooBusy
        return result if isinstance(left, str) else View(result)
    result = ARITHMETIC[type(op)](float(left), float(right))
    if not math.isfinite(result):
        raise OverflowError
    return result


def remembered(value):
    """A var or a collection forgets an entity that is gone."""
    return None if isinstance(value, Thing) and not value.alive else value


def whole(number):
    if number is not None and number % 1:
        raise ValueError
    return None if number is None else int(number)


def copied(value):
    if isinstance(value, dict):
        return {key: copied(part) for key, part in value.items()}
    return [copied(part) for part in value] if isinstance(value, list) else value


def referred(value):
    """What a local, a parameter or a result holds."""
    return copied(value) if isinstance(value, View | TableView) else value


def collections_in(value):
    """It, and all those inside it."""
    if isinstance(value, list | dict):
        yield value
        for part in value.values() if isinstance(value, dict) else value:
            yield from collections_in(part)


def sought(items, item):
    """None stands for the first entity that is gone, if there is one."""
    return next((each for each in items if remembered(each) is None), None) if item is None else item


def key_in(holder, key):
    return key if isinstance(holder, dict) or isinstance(key, slice) else whole(key)


ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: lambda base, exponent: math.sqrt(base) if exponent == 0.5 else math.prod([base] * whole(exponent)),
}
COMPARISONS = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: lambda value, options: sought(options, value) in options,
    ast.NotIn: lambda value, options: sought(options, value) not in options,
}
FUNCTIONS = {
    "abs": abs,
    "floor": lambda x: float(math.floor(x)),
    "ceil": lambda x: float(math.ceil(x)),
    "round": lambda x: float(math.floor(x) + (x - math.floor(x) >= 0.5)),
    "sign": lambda x: float((x > 0) - (x < 0)),
    "clamp": lambda x, low, high: min(max(x, low), high),
    "sqrt": math.sqrt,
    "length": lambda v: math.sqrt(v[0] * v[0] + v[1] * v[1]),
    "unit": lambda v: tuple(part / (FUNCTIONS["length"](v) or 1.0) for part in v),
    "dot": lambda a, b: a[0] * b[0] + a[1] * b[1],
    "sum": lambda parts: [*itertools.accumulate(parts, initial=0.0)][-1],
    "len": lambda held: float(len(held)),
    "list": lambda held: copied(list(held)),
    "range": lambda *ends: [float(number) for number in range(*map(whole, ends))],
    "enumerate": lambda items, start=0.0: View((start + number, item) for number, item in enumerate(items)),
    "zip": lambda *lists: View(zip(*lists, strict=False)),
    "reversed": lambda items: View(reversed(items)),
    "halve": lambda x: x / 2,
    "pace": lambda entity: entity.fields["velocity"][0] + 1,
    "count": lambda group: float(len(group)),
    "alive": lambda entity: entity is not None and entity.alive,
    "links": lambda entity: float(len(entity.links)),
    "linked": lambda one, other: other in one.links,
    "neighbors": lambda entity: Group(sorted(entity.links, key=lambda other: other.id)),
}


METHODS = {
    (list, "append"): lambda items, item: items.append(copied(item)),
    (list, "insert"): lambda items, index, item: items.insert(whole(index), copied(item)),
    (list, "extend"): lambda items, more: items.extend(copied(list(more))),
    (list, "pop"): lambda items, index=-1: remembered(items.pop(whole(index))),
    (list, "remove"): lambda items, item: items.remove(sought(items, item)),
    (list, "index"): lambda items, item: float(items.index(sought(items, item))),
    (list, "count"): lambda items, item: float(items.count(sought(items, item))),
    (list, "copy"): copied,
    (dict, "copy"): copied,
    (dict, "get"): lambda table, key, default: table.get(key, referred(default)),
    (dict, "pop"): lambda table, key, *default: table.pop(key, *map(copied, default)),
    (dict, "keys"): View,
    (dict, "values"): lambda table: View(table.values()),
    (dict, "items"): lambda table: View(table.items()),
}
"""Those that differ from Python's own."""
