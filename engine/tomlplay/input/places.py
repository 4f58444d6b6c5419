"""The keys that type a character go by their place, under the name that it has on a US keyboard.

So WASD has its shape under any layout. Other keys go by what they do, which honours a Caps Lock made into Escape.
"""

from collections.abc import Mapping
from string import ascii_lowercase, digits


def _numbered(runs: Mapping[int, str]) -> dict[int, str]:
    return {code: place for first, run in runs.items() for code, place in enumerate(run, first)}


PC_CODES = _numbered({2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./", 86: "<"})
"""By scan code, as Windows and Linux have it. The key beside the left Shift, which US keyboards lack, is `<`."""
MAC_CODES = _numbered({0: "asdfhgzxcv<bqweryt123465=97-80]ou[ip", 37: "lj'k;\\,/nm.", 50: "`"})
WEB_CODES = {
    **{f"Key{letter.upper()}": letter for letter in ascii_lowercase}, **{f"Digit{digit}": digit for digit in digits},
    "Minus": "-", "Equal": "=", "BracketLeft": "[", "BracketRight": "]", "Semicolon": ";", "Quote": "'",
    "Backquote": "`", "Backslash": "\\", "Comma": ",", "Period": ".", "Slash": "/", "IntlBackslash": "<",
}  # fmt: skip
PLACES = frozenset(PC_CODES.values())
_LAST_LATIN = "\u024f"


def layout_of(typed: Mapping[str, str]) -> dict[str, str]:
    """Given what each place types, what is printed there where that is not its name.

    Keyboards for other scripts carry the US letters too, and all have the US digits, even if those need Shift.
    """
    if any(text > _LAST_LATIN and text.isalpha() for place, text in typed.items() if place.isalpha()):
        return {}
    printed = {place: text.lower() for place, text in typed.items() if len(text) == 1 and " " < text <= _LAST_LATIN}
    return {place: text for place, text in printed.items() if text != place and not place.isdigit()}
