"""An operation gives the same bits, or the same fault, as generated code and as arrays."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tomlplay import Fault
from tomlplay.language.backends.scalar.emitter import Emitter
from tomlplay.language.library import maths, operators
from tomlplay.language.library.operations import Operation
from tomlplay.language.library.values import item, spread
from tomlplay.language.syntax.source import Code
from tomlplay.schema.types import COLOR, NUMBER, VECTOR

EDGES = [0.0, -0.0, 0.5, -0.5, 1.0, -1.0, 2.0, 3.0, 90.0, 5e-324, 1e154, 1e289, 1.7976931348623157e308, -1e308]
NUMBERS = st.sampled_from(EDGES) | st.floats(-1000, 1000)
VALUES = {NUMBER: NUMBERS, VECTOR: st.tuples(NUMBERS, NUMBERS), COLOR: st.integers(0, 2**32 - 1)}
FRACTIONS = st.floats(0, 1, exclude_max=True)
BINARY = ["ADD", "SUBTRACT", "MULTIPLY", "DIVIDE", "FLOOR_DIVIDE", "REMAINDER", "POWER", "AT_MOST", "UNEQUAL"]


def chained(p, a, b, c):
    """One test for overflow serves all of this."""
    return operators.DIVIDE.define(p, c, operators.ADD.define(p, operators.MULTIPLY.define(p, a, b), c))


CASES = {
    **{name: (getattr(operators, name), [NUMBERS] * 2) for name in BINARY},
    **{
        name: (function.operation, [FRACTIONS] * function.random + [VALUES[it] for it in function.parameters.values()])
        for name, function in maths.FUNCTIONS.items()
    },
    "square": (operators.SQUARE, [NUMBERS]),
    "max": (maths.MAXIMUM, [NUMBERS] * 3),
    "vectors": (operators.DIVIDE.per_axis, [VALUES[VECTOR]] * 2),
    "chained": (Operation("chained", chained), [NUMBERS] * 3),
}


def outcome(work):
    try:
        with np.errstate(all="ignore"):
            return repr(work())
    except Fault as fault:
        return fault.message


def generated(operation, values, constant):
    emitter = Emitter(Code.alone("", "").span, ["given"])

    def term(number, value):
        found = emitter.parameters["given"][number]
        if isinstance(value, tuple):
            return tuple(map(emitter.term, value)) if number == constant else (found[0], found[1])
        return emitter.term(value) if number == constant else found

    result = operation.define(emitter, *(term(*each) for each in enumerate(values)))
    return emitter.finish("operation", result).function(values)


@pytest.mark.parametrize("name", CASES)
@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.data())
def test_the_back_ends_agree(name, data):
    operation, strategies = CASES[name]
    values, constant = [data.draw(each) for each in strategies], data.draw(st.integers(0, len(strategies)))
    arrays = [spread(value, 2, np.uint32 if isinstance(value, int) else np.float64) for value in values]
    expected = outcome(lambda: item(operation.run(*arrays), 1))
    assert outcome(lambda: operation.run(*values)) == expected
    assert outcome(lambda: generated(operation, values, constant)) == expected
