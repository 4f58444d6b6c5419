"""What a game writes under `[scoring]`, and its checks."""

from __future__ import annotations

from typing import Annotated, Literal

from tomlplay import Fault, Settings, World
from tomlplay.checks import GamePlan, Report, suggest
from tomlplay.fields import AnyValue, Between, Symbol, Vocabulary
from tomlplay.playing import Ranking

USUAL_VAR, USUAL_TABLE = "score", "scores"
NAME_VARS = ("player_name", "name")
_READING_THE_SCORE = ("award", "record_score", "best_score", "new_best", "makes_table")
COLUMNS = ("name", "score", "duration", "date")


class _TableName(Symbol):
    def resolve(self, text: str, game: Vocabulary) -> str:
        return known_table(game.fixed(Scoring), text)


def known_table(scoring: Scoring | None, name: str) -> str:
    names = [*tables_in(scoring), USUAL_TABLE]
    if name not in names:
        hint = suggest(name, names) + "; to add one, write [scoring.tables.NAME]" * (len(names) == 1)
        raise Fault(f"there is no score table called {name!r:.80}", hint=hint)
    return name


ScoreTableName = Annotated[str, _TableName("score table")]


class Column(Settings):
    """A column of a score table."""

    value: AnyValue
    """A number, bool or text, worked out as a row is stored."""


class ScoreTable(Settings):
    """A stored table of the best games."""

    by: str = "score"
    """The column that ranks the rows. Of equal rows, the earlier comes first."""
    order: Literal["highest", "lowest"] = "highest"
    """Which rows are the best."""
    keep: Annotated[float, Between(1, 1000)] = 10
    """How many rows it holds."""
    columns: dict[str, Column] | None = None
    """Columns besides name, score, duration and date."""
    every_run: bool = False
    """Whether every run gets a row here, besides the one in its own `run.table`."""
    title: str = ""
    """What the player sees it called. Left out, that is its name."""
    headings: dict[str, str] | None = None
    """The columns to show, as for a table widget's `columns`, where the widget names none."""

    def validate(self) -> None:
        self.require_fixed("by", "order", "keep", "every_run")
        if self.by not in (columns := [*COLUMNS, *(self.columns or ())]):
            raise self.fault(f"this table has no column {self.by!r:.80}", "by", suggest(self.by, columns))
        for name in () if self.varies("headings") else self.headings or ():
            if name not in ("rank", *columns):
                raise self.fault(f"this table has no column {name!r:.80}", "headings", suggest(name, columns))


class Scoring(Settings):
    """Keeps the game's best score between runs."""

    var: str = USUAL_VAR
    """The name of the var, of the game or of a scene, that holds the score."""
    floor: float | None = None
    """`award` never takes the score below this."""
    tables: dict[str, ScoreTable] | None = None
    """Score tables by name. There is always a top ten called `scores`."""

    def validate(self) -> None:
        self.require_fixed("var")


def tables_in(scoring: Scoring | None) -> dict[str, ScoreTable]:
    return (scoring and scoring.tables) or {}


def ranking_of(game: GamePlan, name: str) -> Ranking:
    table = tables_in(game.fixed(Scoring)).get(name)
    return Ranking(name, table.by, table.order == "highest", int(table.keep)) if table else Ranking(name, "score")


def main_table(game: GamePlan) -> str:
    """`scores` if it is declared, or else the first table that ranks by the highest score."""
    tables = tables_in(game.fixed(Scoring))
    by_score = (name for name, table in tables.items() if (table.by, table.order) == ("score", "highest"))
    return USUAL_TABLE if USUAL_TABLE in tables else next(by_score, USUAL_TABLE)


def columns_of(game: GamePlan, name: str) -> list[str]:
    table = tables_in(game.fixed(Scoring)).get(name)
    return [*COLUMNS, *((table and table.columns) or ())]


def declared_table(world: World, name: str) -> ScoreTable | None:
    return tables_in(world.settings(Scoring)).get(name)


def claim_vars(game: GamePlan, report: Report) -> None:
    """These are read by their names alone, with no mention in the game's code."""
    if game.has(Scoring) or not game.called.isdisjoint(_READING_THE_SCORE):
        report.in_use["var"] |= {USUAL_VAR, *NAME_VARS}


def check_score_var(game: GamePlan, report: Report) -> None:
    if (scoring := game.fixed(Scoring)) is None:
        return
    every_var = [var for held in (game.vars, *(scene.vars for scene in game.scenes.values())) for var in held.values()]
    found = [var for var in every_var if var.name == scoring.var]
    if not found:
        hint = suggest(scoring.var, [var.name for var in every_var]) or "add it under [vars]"
        report.add(scoring.fault(f"there is no var '{scoring.var}' to hold the score", "var", hint))
    for var in found:
        if var.type.name != "number":
            report.error(f"'{var.name}' holds the score, so it must be a number, but it is {var.type}", var.place)
