"""Turns a table's rows, written or stored, into cells and columns."""

import itertools
import re

from tomlplay import World, fonts
from tomlplay.drawing import number_text
from tomlplay.systems import scoring
from tomlplay.systems.ui.content import TableContent
from tomlplay.systems.ui.theme import strong
from tomlplay.systems.ui.tree import Box

HEADING_SIZE = 0.8
"""As a share of the cells' size."""
ROW_HEIGHT = 1.6
INDENT = 0.6
"""Both in ems."""

_STORED_COLUMNS = {"rank": "#", "name": "Name", "score": "Score", "duration": "Time", "date": "Date"}
_NUMERIC = re.compile(r"[-+]?[0-9][0-9.,:]*%?")
_EMPTY_ROWS = 3


def measure(world: World, box: Box) -> tuple[float, float]:
    look, em = box.look, box.look.font_size
    if look.scores:
        headings, rows, lit = _stored(world, box)
    else:
        headings, rows, lit = list(_headings(box).values()), look.rows or [], 0
    if not rows:
        width, height = fonts.measure(look.placeholder, look.font, em)
        return width, max(height, _EMPTY_ROWS * ROW_HEIGHT * em) if look.placeholder else 0
    columns = list(itertools.zip_longest(headings, *rows, fillvalue=""))
    widths = [
        max(
            fonts.text_width(heading, strong(look.font), HEADING_SIZE * em),
            *(fonts.text_width(c, look.font, em) for c in cells),
        )
        for heading, *cells in columns
    ]
    numeric = [all(_NUMERIC.fullmatch(cell) for cell in cells if cell) for _, *cells in columns]
    box.cells = TableContent(headings, rows, widths, numeric, lit)
    width = sum(widths) + look.gap * (len(widths) - 1) + 2 * INDENT * em
    return width, (len(rows) + any(headings)) * ROW_HEIGHT * em


def _headings(box: Box) -> dict[str, str]:
    return box.look.columns if isinstance(box.look.columns, dict) else {}


def _stored(world: World, box: Box) -> tuple[list[str], list[list[str]], int]:
    ranking = scoring.ranking_of(world.game, box.look.scores)
    best = world.store.rows(ranking)[: max(int(box.look.max_rows), 1)]
    rows = [{**row, "rank": float(rank)} for rank, row in enumerate(best, 1)]
    # A game that asks for no names gets no empty column for them.
    filled = {key: text for key, text in _STORED_COLUMNS.items() if any(row.get(key, "") != "" for row in rows)}
    columns = _headings(box) or scoring.headings_of(world, ranking.name) or filled
    cells = [[_cell_text(key, row.get(key, "")) for key in columns] for row in rows]
    return list(columns.values()), cells, world.resource(scoring.Records).latest.get(ranking.name, 0)


def _cell_text(column: str, cell: float | str | bool) -> str:
    if isinstance(cell, str):
        return fonts.one_line(cell)
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    return scoring.clock(cell) if column == "duration" else number_text(cell, decimals=2)
