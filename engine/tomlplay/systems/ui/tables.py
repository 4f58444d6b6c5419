"""Turns a table's rows, written or stored, into cells and columns."""

import itertools
import re

from tomlplay import fonts
from tomlplay.drawing import number_text
from tomlplay.playing import TextSource
from tomlplay.systems import scoring
from tomlplay.systems.ui.content import TableContent
from tomlplay.systems.ui.theme import strong
from tomlplay.systems.ui.tree import Box, Tree

HEADING_SIZE = 0.8
"""As a share of the cells' size."""
ROW_HEIGHT = 1.6
INDENT = 0.6
"""Both in ems."""

_STORED_COLUMNS = {"rank": "#", "name": "Name", "score": "Score", "duration": "Time", "date": "Date"}
OWN_TEXTS = TextSource.own(*_STORED_COLUMNS.values(), "yes", "no")
_NUMERIC = re.compile(r"[-+]?[0-9][0-9.,:]*%?")
_EMPTY_ROWS = 3


def measure(tree: Tree, box: Box) -> tuple[float, float]:
    look, em = box.look, box.look.font_size
    if look.scores:
        headings, rows, lit = _stored(tree, box)
    else:
        headings, rows, lit = list(_headings(tree, box).values()), _written(tree, box), 0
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


def _translated(tree: Tree, headings: dict[str, str], source: TextSource) -> dict[str, str]:
    return {key: tree.translated(text, source) for key, text in headings.items()}


def _headings(tree: Tree, box: Box) -> dict[str, str]:
    if not (box.node and isinstance(box.look.columns, dict)):
        return {}
    return _translated(tree, box.look.columns, TextSource.key(box.node.table, "columns"))


def _written(tree: Tree, box: Box) -> list[list[str]]:
    rows, count = box.look.rows or [], itertools.count()
    if not (box.node and tree.translation):
        return rows
    return [
        [tree.translated(cell, TextSource.key(box.node.table, "rows", next(count))) for cell in row] for row in rows
    ]


def _stored(tree: Tree, box: Box) -> tuple[list[str], list[list[str]], int]:
    world = tree.world
    ranking, table = scoring.ranking_of(world.game, box.look.scores), scoring.declared_table(world, box.look.scores)
    best = world.store.rows(ranking)[: max(int(box.look.max_rows), 1)]
    rows = [{**row, "rank": float(rank)} for rank, row in enumerate(best, 1)]
    # A game that asks for no names gets no empty column for them.
    filled = {key: text for key, text in _STORED_COLUMNS.items() if any(row.get(key, "") != "" for row in rows)}
    declared = _translated(tree, table.headings or {}, TextSource.key(table, "headings")) if table else {}
    columns = _headings(tree, box) or declared or _translated(tree, filled, OWN_TEXTS)
    sources = {key: TextSource.key(it, "value") for key, it in ((table and table.columns) or {}).items()}
    cells = [[_cell_text(tree, key, row.get(key, ""), sources.get(key)) for key in columns] for row in rows]
    return list(columns.values()), cells, world.resource(scoring.Records).latest.get(ranking.name, 0)


def _cell_text(tree: Tree, column: str, cell: float | str | bool, source: TextSource | None) -> str:
    """`source` is None for the columns that every table has, such as the player's name."""
    if isinstance(cell, str):
        return fonts.one_line(tree.translated(cell, source) if source else cell)
    if isinstance(cell, bool):
        return tree.translated("yes" if cell else "no", OWN_TEXTS)
    return scoring.clock(cell) if column == "duration" else number_text(cell, decimals=2)
