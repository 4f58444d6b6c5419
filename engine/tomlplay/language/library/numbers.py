"""Numbers as people read them. Whatever shows a number to a player or a modder goes through `number_text`."""

import math
import re
import sys
from collections.abc import Callable
from functools import cache

FORMAT = re.compile(
    r"(?P<layout>(?:.?[<>^=])?[-+ ]?)(?P<digits>0?(?P<width>[0-9]*)[,_]?)"
    r"(?:\.(?P<precision>[0-9]+))?(?P<type>[defgs%]?)",
    re.DOTALL,
)
"""The formats that the language accepts, a subset of Python's."""

_MOST_DECIMALS = 9
_RELIABLE_DIGITS = 15  # of a float; later ones hold the errors of binary arithmetic
EXPONENT_FROM = 1e16
_DEFAULT_PRECISION = 6
_PRODUCT_ERROR = 2 * sys.float_info.epsilon  # relative


def number_text(number: float, spec: str = "", *, decimals: int = _MOST_DECIMALS) -> str:
    """A number in a format such as ".1f" or ",". Halves go up, as in the language's `round`, and there is no -0.

    A format with no precision or type shows as many decimals as the number needs, up to `decimals`.
    """
    return number_formatter(spec, decimals)(float(number))


def hidden_difference(number: float) -> str:
    """Words to follow a number that shows as a short one without being equal to it, as 0.1 + 0.2 does."""
    shown = number_text(number)
    if float(shown) == number or len(shown.partition(".")[2]) == _MOST_DECIMALS:
        return ""
    return " (just over)" if number > float(shown) else " (just under)"


@cache
def number_formatter(spec: str, decimals: int = _MOST_DECIMALS) -> Callable[[float], str]:
    """`number_text` with the format read once. A format that does not suit numbers raises ValueError on use."""
    parts = FORMAT.fullmatch(spec)
    if parts is None:
        raise ValueError(f"{spec!r} is not a format")
    style, stem = parts["type"], f"{parts['layout']}z{parts['digits']}"  # "z" drops the sign of a zero
    if not style and not parts["precision"]:
        return _trimming(stem if spec else "", decimals)
    if style == "d" and not parts["precision"]:
        style, precision = "f", 0
    else:
        precision = int(parts["precision"] or _DEFAULT_PRECISION)
    finer = {"f": f".{precision + 1}f", "%": f".{precision + 3}f", "e": f".{precision + 1}e"}
    probe, shown = finer.get(style, f".{max(precision, 1)}e"), f"{stem}.{precision}{style}"
    if style not in ("f", "%"):
        return lambda number: format(_past_half(number, probe), shown)
    scale = float(10 ** min(precision + 2 * (style == "%"), sys.float_info.max_10_exp))

    def fixed(number: float) -> str:
        steps = abs(number) * scale
        may_be_half = abs(steps % 1 - 0.5) <= steps * _PRODUCT_ERROR  # spares most numbers the exact test
        return format(_past_half(number, probe) if may_be_half else number, shown)

    return fixed


def _past_half(number: float, probe: str) -> float:
    """Moves a half up a little, since `format` would round it to even, or by its binary error as with 1.005.

    `probe` is a format with one more digit than will be shown. A half is a number that it gives exactly, ending in 5.
    """
    finer = format(number, probe)
    digits, mark, exponent = finer.partition("e")
    if digits[-1] != "5" or float(finer) != number:
        return number
    return float(f"{digits[:-1]}{9 if number > 0 else 1}{mark}{exponent}")


def _trimming(stem: str, decimals: int) -> Callable[[float], str]:
    """Shows no zeros at the end of the decimals. `stem` is the format's alignment, sign, width and grouping."""
    fixed = [number_formatter(f".{count}f") for count in range(decimals + 1)]
    specs = [f"{stem}.{count}f" for count in range(decimals + 1)]
    scientific, all_reliable_below = number_formatter(f".{decimals}e"), 10 ** (_RELIABLE_DIGITS - decimals)

    def bare(number: float) -> str:
        size = abs(number)
        if size < EXPONENT_FROM and number % 1 == 0:
            return str(int(number))
        if not size < EXPONENT_FROM:
            digits, mark, exponent = scientific(number).partition("e")
            return digits.rstrip("0").rstrip(".") + mark + exponent
        count = decimals if size < all_reliable_below else max(_RELIABLE_DIGITS - len(str(math.floor(size))), 0)
        return fixed[count](number).rstrip("0").rstrip(".") if count else fixed[0](number)

    def laid_out(number: float) -> str:
        if number % 1 == 0:
            return format(number, specs[0])
        digits = bare(number)
        return format(float(digits), specs[len(digits.partition(".")[2])])

    return laid_out if stem else bare
