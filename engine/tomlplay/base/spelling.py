"""Tells a slip of the fingers, or another form of a word, from a different word that shares some letters."""

import re
from os.path import commonprefix

_WORD = re.compile(r"[A-Z]?[a-z]+|\d+|[^\W_a-z\d]+")
_ENDING = re.compile(r"(?:e?s|ed|er|ing)$")
_SHORTEST_WORD = 3  # letters that say enough, as `pos` does of `position`
_SHORTEST_STEM = 5  # letters that two forms share, as `rotate` and `rotation` do


def could_mean(written: str, meant: str) -> bool:
    """Words that both have count for nothing, or `enemy_speed` would pass for `enemy_size`."""
    ours, theirs = ([word.lower() for word in _WORD.findall(name)] for name in (written, meant))
    extra, lacking = [word for word in ours if word not in theirs], [word for word in theirs if word not in ours]
    if not (extra and lacking):
        return extra == lacking or any(len(word) >= _SHORTEST_WORD for word in ours if word in theirs)
    first, second = "".join(extra), "".join(lacking)
    return _is_slip(first, second) or _is_form(first, second) or _distance(written.lower(), meant.lower()) <= 1


def _is_slip(written: str, meant: str) -> bool:
    """One letter in three may be wrong, but people seldom miss the first as well as another."""
    allowed = max(len(written), len(meant)) // 3 if written[0] == meant[0] else 1
    return _distance(written, meant) <= max(allowed, 1)


def _is_form(written: str, meant: str) -> bool:
    stem = len(commonprefix([written, meant]))  # noqa: RUF071
    if len(written) >= _SHORTEST_WORD and written == re.sub("[aeiou]", "", meant):
        return True
    if stem == len(written):
        return stem >= _SHORTEST_WORD
    if stem == len(meant) and _ENDING.fullmatch(written[stem:].lstrip(meant[-1])):
        return True
    if stem > 1 and len(written) >= _SHORTEST_STEM and _distance(written, _ENDING.sub("", meant)) <= 1:
        return True
    return stem >= max(_SHORTEST_STEM, len(written) / 2, len(meant) / 2)


def _distance(first: str, second: str) -> int:
    """Optimal string alignment: how many letters are added, dropped, changed, or swapped with the next."""
    rows = [list(range(len(second) + 1))]
    for i, letter in enumerate(first, 1):
        rows.append(row := [i])
        for j, other in enumerate(second, 1):
            row.append(min(row[j - 1] + 1, rows[i - 1][j] + 1, rows[i - 1][j - 1] + (letter != other)))
            if i > 1 and j > 1 and (first[i - 2], letter) == (other, second[j - 2]):
                row[j] = min(row[j], rows[i - 2][j - 2] + 1)
    return rows[-1][-1]
