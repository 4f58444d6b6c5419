"""The Unicode Bidirectional Algorithm (UAX #9). Comments name its rules.

Each character gets an embedding level, which is odd where text runs from right to left. Libraries either keep their
levels to themselves or leave out brackets and isolates.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from tomlplay.graphics.text.characters import Classes

_LETTERS = {
    "R": "R", "AL": "A", "EN": "E", "ES": "S", "ET": "T", "AN": "N", "CS": "C", "NSM": "M", "BN": "X", "B": "G",
    "S": "G", "WS": "W", "ON": "O", "LRE": "1", "RLE": "2", "LRO": "3", "RLO": "4", "PDF": "5", "LRI": "6",
    "RLI": "7", "FSI": "8", "PDI": "9",
}  # fmt: skip
_classes = Classes(lambda character: _LETTERS.get(unicodedata.bidirectional(character), "L"))
_REMOVED, _OPENS_ISOLATE = "X12345", "678"
_DEEPEST, _MOST_BRACKETS = 125, 63
_BRACKETS = (
    "()[]{}༺༻༼༽᚛᚜⁅⁆⁽⁾₍₎⌈⌉⌊⌋❨❩❪❫❬❭❮❯❰❱❲❳❴❵⟅⟆⟦⟧⟨⟩⟪⟫⟬⟭⟮⟯⦃⦄⦅⦆⦇⦈⦉⦊⦋⦌⦍⦐⦏⦎⦑⦒⦓⦔⦕⦖⦗⦘⧘⧙⧚⧛⧼⧽⸢⸣⸤⸥⸦⸧⸨⸩⹕⹖⹗⹘⹙⹚⹛⹜"
    "〈〉《》「」『』【】〔〕〖〗〘〙〚〛﹙﹚﹛﹜﹝﹞（）［］｛｝｟｠｢｣"
)
_CLOSERS = dict(zip(_BRACKETS[::2], _BRACKETS[1::2], strict=True))
_SAME_BRACKETS = {"\u2329": "\u3008", "\u232a": "\u3009"}


class Levels(NamedTuple):
    base: int
    """The paragraph's direction: 1 is right to left."""
    each: bytes
    """For each character."""


@lru_cache(maxsize=1024)
def levels_of(paragraph: str, base: int | None = None) -> Levels | None:
    """None if all of it runs left to right. By default the first letter decides the paragraph's direction."""
    if not base and (paragraph.isascii() or not re.search("[RAN2478]", paragraph.translate(_classes))):
        return None
    classes = list(paragraph.translate(_classes))
    closers, first = _match_isolates(classes)
    base = first if base is None else base
    explicit = _explicit_levels(classes, base)
    levels = bytearray(explicit)
    for sequence, before, after in _run_sequences(classes, explicit, closers, base):
        level = explicit[sequence[0]]
        own = "LR"[max(level, before) % 2] + "".join(classes[index] for index in sequence)
        kinds = list(_weak_resolved(own) + "LR"[max(level, after) % 2])
        _resolve_brackets(kinds, own, " " + "".join(paragraph[index] for index in sequence), "LR"[level % 2])
        _resolve_neutrals(kinds, "LR"[level % 2])
        for index, kind in zip(sequence, kinds[1:], strict=False):  # I1, I2
            levels[index] += (kind != "R") if level % 2 else "LR".find(kind) % 3
    for index, kind in enumerate(classes):
        if kind in _REMOVED:
            levels[index] = levels[index - 1] if index else base
    return Levels(base, bytes(levels))


def _match_isolates(classes: list[str]) -> tuple[dict[int, int], int]:
    """Where each isolate closes, and the level that the first letter asks for (P2). Turns FSI to LRI or RLI."""
    closers, opened, decided = {}, [-1], dict[int, int]()
    for index, kind in enumerate(classes):
        if kind in "LRA":
            decided.setdefault(opened[-1], int(kind != "L"))
        elif kind in _OPENS_ISOLATE:
            opened.append(index)
        elif kind == "9" and len(opened) > 1:
            closers[opened.pop()] = index
    for index, kind in enumerate(classes):
        if kind == "8":
            classes[index] = "67"[decided.get(index, 0)]
    return closers, decided.get(-1, 0)


def _explicit_levels(classes: list[str], base: int) -> list[int]:
    """X1 to X8. Overrides change `classes`, but for those of isolates, which the run sequences need."""
    stack, levels = [(base, "", False)], []  # a level, its override, and whether it is an isolate
    isolates = lost_isolates = lost_embeddings = 0
    for index, kind in enumerate(classes):
        if kind == "9" and lost_isolates:
            lost_isolates -= 1
        elif kind == "9" and isolates:
            isolates, lost_embeddings = isolates - 1, 0
            while not stack.pop()[2]:
                pass
        elif kind == "5" and not lost_isolates:
            if lost_embeddings:
                lost_embeddings -= 1
            elif len(stack) > 1 and not stack[-1][2]:
                stack.pop()
        level, override, _ = stack[-1]
        levels.append(level)
        if kind in "123467":
            deeper, is_isolate = (level + 1) | 1 if kind in "247" else (level + 2) & ~1, kind in _OPENS_ISOLATE
            if deeper <= _DEEPEST and not (lost_isolates or lost_embeddings):
                stack.append((deeper, {"3": "L", "4": "R"}.get(kind, ""), is_isolate))
                isolates += is_isolate
            elif is_isolate:
                lost_isolates += 1
            elif not lost_isolates:
                lost_embeddings += 1
        if override and kind not in _REMOVED:
            classes[index] = override
    return levels


def _run_sequences(
    classes: list[str], levels: list[int], closers: dict[int, int], base: int
) -> Iterator[tuple[list[int], int, int]]:
    """X10: the indices of each isolating run sequence, with the levels before and after it."""
    kept = (index for index, kind in enumerate(classes) if kind not in _REMOVED)
    runs = [list(run) for _, run in groupby(kept, levels.__getitem__)]
    around = [base, *(levels[run[0]] for run in runs), base]
    unfinished: dict[int, tuple[list[int], int]] = {}
    for number, run in enumerate(runs):
        sequence, before = unfinished.pop(run[0], ([], around[number]))
        sequence += run
        if run[-1] in closers:
            unfinished[closers[run[-1]]] = sequence, before
        else:
            yield sequence, before, base if classes[run[-1]] in _OPENS_ISOLATE else around[number + 2]
    yield from ((sequence, before, base) for sequence, before in unfinished.values())


def _weak_resolved(kinds: str) -> str:
    """W1 to W7. It leaves L, R, the numbers E and N, and O for all that is neutral."""
    kinds = re.sub("([^M])M+", lambda it: it[1] * len(it[0]), re.sub("[GW6-9]", "O", kinds))
    kinds = re.sub("A[^LRA]*", lambda it: it[0].replace("E", "N"), kinds).replace("A", "R")
    kinds = re.sub("(?<=N)C(?=N)", "N", re.sub("(?<=E)[SC](?=E)", "E", kinds))
    kinds = re.sub("[TE]+", lambda it: "E" * len(it[0]) if "E" in it[0] else it[0], kinds)
    return re.sub("L[^LR]*", lambda it: it[0].replace("E", "L"), re.sub("[STC]", "O", kinds))


def _direction(kind: str) -> str:
    return "R" if kind in "EN" else kind


def _resolve_brackets(kinds: list[str], original: str, text: str, embedding: str) -> None:
    """N0."""
    for start, end in _bracket_pairs(kinds, text):
        inside = set(map(_direction, kinds[start:end])) - {"O"}
        if not inside:
            continue
        before = (_direction(kinds[index]) for index in range(start, -1, -1) if kinds[index] != "O")
        direction = embedding if embedding in inside else next(before)
        for index in (start, end):
            kinds[index] = direction
            while original[(index := index + 1) : index + 1] == "M":
                kinds[index] = direction


def _bracket_pairs(kinds: list[str], text: str) -> list[tuple[int, int]]:
    """BD16."""
    pairs, awaited, starts = [], list[str](), list[int]()
    for index, character in enumerate(text):
        character = _SAME_BRACKETS.get(character, character) if kinds[index] == "O" else ""
        if character in _CLOSERS:
            if len(awaited) == _MOST_BRACKETS:
                return []
            awaited.append(_CLOSERS[character])
            starts.append(index)
        elif character in awaited:
            while awaited.pop() != character:
                starts.pop()
            pairs.append((starts.pop(), index))
    return sorted(pairs)


def _resolve_neutrals(kinds: list[str], embedding: str) -> None:
    """N1, N2."""
    for run in re.finditer("O+", "".join(kinds)):
        before, after = _direction(kinds[run.start() - 1]), _direction(kinds[run.end()])
        kinds[run.start() : run.end()] = (before if before == after else embedding) * len(run[0])


def line_levels(line: str, levels: Levels) -> bytes:
    """L1: tabs, and spaces at the end of a line or before a tab, take the paragraph's direction."""
    each = bytearray(levels.each)
    for run in re.finditer("[W1-9X]*G|[W1-9X]+", line.translate(_classes)):
        if run[0][-1] == "G" or run.end() == len(line):
            each[run.start() : run.end()] = [levels.base] * len(run[0])
    return bytes(each)


def visual_order(levels: Sequence[int]) -> list[int]:
    """L2: the indices of some runs, from left to right."""
    order = list(range(len(levels)))
    for lowest in range(max(levels, default=0), 0, -1):
        groups = groupby(order, lambda index: levels[index] >= lowest)  # noqa: B023
        order = [index for turned, group in groups for index in (reversed([*group]) if turned else group)]
    return order
