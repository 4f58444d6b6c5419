"""Names as small integers, so that columns can hold them.

Codes are valid in one process only. Whatever is stored or hashed uses the names.
"""

NAMES: list[str] = [""]
"""The name of each code. Code 0 is the empty name."""

_CODES: dict[str, int] = {"": 0}


def code_of(name: str) -> int:
    code = _CODES.get(name)
    if code is None:
        code = _CODES[name] = len(NAMES)
        NAMES.append(name)
    return code


def known_code(name: str) -> int:
    """The code of `name`, or -1 if it has none."""
    return _CODES.get(name, -1)
