"""Scores: what a prefab is worth, a best score, and top-N tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Annotated, Literal

import numpy as np

from tomlplay import App, Audit, Component, Fault, Group, Number, Phase, Settings, Uses, World
from tomlplay.arrays import Floats
from tomlplay.checks import GamePlan, Report, suggest
from tomlplay.fields import AnyValue, Between, Symbol, Vocabulary
from tomlplay.playing import Ranking, Store, TextSource

_USUAL_VAR, _USUAL_TABLE = "score", "scores"
_NAME_VARS = ("player_name", "name")
_READING_THE_SCORE = ("award", "record_score", "best_score", "new_best", "makes_table")
_COLUMNS = ("name", "score", "duration", "date")


class _TableName(Symbol):
    def resolve(self, text: str, game: Vocabulary) -> str:
        return known_table(game.fixed(Scoring), text)


def known_table(scoring: Scoring | None, name: str) -> str:
    names = [*_tables_in(scoring), _USUAL_TABLE]
    if name not in names:
        hint = suggest(name, names) + "; to add one, write [scoring.tables.NAME]" * (len(names) == 1)
        raise Fault(f"there is no score table called {name!r:.80}", hint=hint)
    return name


ScoreTableName = Annotated[str, _TableName("score table")]


class Worth(Component):
    """The points that `award` gives for an entity."""

    value: Number = 0
    """Points; below zero for a penalty."""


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
        if self.by not in (columns := [*_COLUMNS, *(self.columns or ())]):
            raise self.fault(f"this table has no column {self.by!r:.80}", "by", suggest(self.by, columns))
        for name in () if self.varies("headings") else self.headings or ():
            if name not in ("rank", *columns):
                raise self.fault(f"this table has no column {name!r:.80}", "headings", suggest(name, columns))


class Scoring(Settings):
    """Keeps the game's best score between runs."""

    var: str = _USUAL_VAR
    """The name of the var, of the game or of a scene, that holds the score."""
    floor: float | None = None
    """`award` never takes the score below this."""
    tables: dict[str, ScoreTable] | None = None
    """Score tables by name. There is always a top ten called `scores`."""

    def validate(self) -> None:
        self.require_fixed("var")


@dataclass
class Records:
    is_new_best: bool = False
    _var: str = field(default="", init=False)
    _seen: object = field(default=None, init=False)
    """The score's var and its value at the last look, so that most ticks have nothing to do."""
    latest: dict[str, int] = field(default_factory=dict)
    """For each table, the rank of the row stored last in this run, or 0."""
    run: str = ""
    """In a game with `[run]`, what tells the present or last run from all others."""
    run_table: str = ""
    run_time: float = 0
    recorded_by_game: bool = False
    """Whether `record_score` has given the run its row."""


class RowsDecide:
    """Enabled in the scenes of a game whose best score is that of its best row, and no higher."""


def stored_best(store: Store) -> float | None:
    """A game's best score, if it has one. The game need not be loaded."""
    return store.best_score


def _score_var(world: World) -> str:
    scoring = world.settings(Scoring)
    return scoring.var if scoring else _USUAL_VAR


def _find(world: World, name: str) -> object:
    """A var of this scene or of the game, or else of a scene below, as when a dialog asks for a name. Or None."""
    for scene in (world, *reversed(world.scenes)):
        if name in scene.vars or name in world.game_vars:
            return scene.get(name)
    return None


def _score(world: World) -> float | None:
    score = _find(world, _score_var(world))
    return score if isinstance(score, float) else None


def _needed_score(world: World) -> float:
    if (score := _score(world)) is None:
        name = _score_var(world)
        raise Fault(f"there is no var '{name}' that holds the score as a number", hint=f"add {name} = 0 under [vars]")
    return score


def reset_score(world: World) -> None:
    """A scene's var starts afresh by itself."""
    if var := world.game.vars.get(_score_var(world)):
        world.game_vars[var.name] = var.start(world)


def _amounts(points: AnyValue) -> Floats:
    if isinstance(points, Group):
        if not points.all_have(Worth):
            prefab = points[~points.has(Worth)].prefabs[0]
            raise Fault(f"the prefab '{prefab}' has no `worth`", hint="give it one, such as worth = 10")
        return points.view(Worth).value
    if not isinstance(points, np.ndarray) or points.dtype == object:
        raise Fault("award(...) takes a number, or an entity that has a `worth`")
    return np.asarray(points, float)


def _floor_in_the_way(world: World, amounts: Floats) -> float | None:
    floor = scoring.floor if (scoring := world.settings(Scoring)) else None
    return floor if floor is not None and (amounts < 0).any() else None


def award(world: World, points: AnyValue) -> None:
    """Add points, or an entity's `worth`, to the score, which stops at `scoring.floor`."""
    amounts, score = _amounts(points), _needed_score(world)
    if (floor := _floor_in_the_way(world, amounts)) is None:
        score = np.append(score, amounts).cumsum().item(-1)  # in order, which `sum` is not
    else:
        for amount in amounts.tolist():
            score = total if (total := score + amount) >= floor else max(total, min(floor, score))
    world.set(_score_var(world), score)


def _added_by_award(world: World, points: AnyValue) -> Number:
    if _floor_in_the_way(world, amounts := _amounts(points)) is not None:
        raise ValueError("the floor may stop these points")
    return amounts


def _awarded_var(game: GamePlan) -> str:
    """The var that `award` changes, unless its floor may change between one call and the next."""
    scoring = game.fixed(Scoring)
    return _USUAL_VAR if scoring is None else "" if scoring.varies("floor") or scoring.varies("var") else scoring.var


def follow_score(world: World) -> None:
    if not world.scene.has(RowsDecide):
        _keep_best(world)


def _keep_best(world: World) -> None:
    records = world.resource(Records)
    name = records._var = records._var or _score_var(world)
    score = world.vars.get(name, world.game_vars.get(name))
    if score == records._seen or (score := _score(world)) is None:
        return
    records._seen, best = score, world.store.best_score or 0.0
    records.is_new_best = score > best or (records.is_new_best and score == best)
    if score > best:
        world.store.keep_best_score(score)


def _highest(rows: Iterable[Mapping[str, object]]) -> float:
    return max((score for row in rows if isinstance(score := row.get("score"), float)), default=0.0)


def best_score(world: World, table: ScoreTableName | None = None) -> float:
    """The highest that the score has been, in this run or an earlier one. With a table, the highest of its rows."""
    if table:
        return _highest(world.store.rows(ranking_of(world.game, table)))
    return max(world.store.best_score or 0.0, _score(world) or 0.0)


def new_best(world: World, table: ScoreTableName | None = None) -> bool:
    """Whether the present score has beaten every earlier one. With a table, those of the other runs in it."""
    score, best = _score(world) or 0.0, world.store.best_score or 0.0
    if table:
        records, ranking = world.resource(Records), ranking_of(world.game, table)
        rows = world.store.rivals(ranking, records.run)
        if not records.run and records.latest.get(table) == 1 and rows and rows[0].get("score") == score:
            del rows[0]
        return score > _highest(rows)
    return score > best or (score == best and world.resource(Records).is_new_best)


def _tables_in(scoring: Scoring | None) -> dict[str, ScoreTable]:
    return (scoring and scoring.tables) or {}


def ranking_of(game: GamePlan, name: str) -> Ranking:
    table = _tables_in(game.fixed(Scoring)).get(name)
    return Ranking(name, table.by, table.order == "highest", int(table.keep)) if table else Ranking(name, "score")


def main_table(game: GamePlan) -> str:
    """`scores` if it is declared, or else the first table that ranks by the highest score."""
    tables = _tables_in(game.fixed(Scoring))
    by_score = (name for name, table in tables.items() if (table.by, table.order) == ("score", "highest"))
    return _USUAL_TABLE if _USUAL_TABLE in tables else next(by_score, _USUAL_TABLE)


def columns_of(game: GamePlan, name: str) -> list[str]:
    table = _tables_in(game.fixed(Scoring)).get(name)
    return [*_COLUMNS, *((table and table.columns) or ())]


def declared_table(world: World, name: str) -> ScoreTable | None:
    return _tables_in(world.settings(Scoring)).get(name)


def table_texts(game: GamePlan) -> Iterable[TextSource]:
    """What the declared tables can show."""
    for table in _tables_in(game.fixed(Scoring)).values():
        yield TextSource.key(table, "headings")
        yield from (TextSource.key(column, "value") for column in (table.columns or {}).values())


def declare_titles(game: GamePlan, report: Report) -> None:
    if "table_title" in game.called:
        game.texts.gives("table_title", TextSource.own("Earlier", "Scores"))
        for name, table in _tables_in(game.fixed(Scoring)).items():
            as_words = TextSource.own(_as_words(name), place=table.place_of())
            game.texts.gives("table_title", TextSource.key(table, "title") if table.has("title") else as_words)


def _as_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def score_tables(world: World) -> list[str]:
    """The names of the game's score tables. Beside others, `scores` counts only if it is declared or has rows."""
    names = list(_tables_in(world.game.fixed(Scoring)))
    if _USUAL_TABLE not in names and (not names or world.store.rows(ranking_of(world.game, _USUAL_TABLE))):
        names.append(_USUAL_TABLE)
    return names


def table_title(world: World, table: ScoreTableName) -> str:
    """A score table's `title`, or else its name as words. Where another has taken its place, `scores` is "Earlier"."""
    tables = _tables_in(world.settings(Scoring))
    if table not in tables:
        return "Scores" if table == main_table(world.game) else "Earlier"
    return tables[table].title or _as_words(table)


def run_table(world: World) -> str:
    """The score table of the present or the last run, or else the first of `score_tables()`."""
    return world.resource(Records).run_table or score_tables(world)[0]


def date_now(world: World) -> str:
    """To the minute. It is counted in ticks from the start, so that a replay has the same."""
    now = datetime.fromisoformat(world.started) + timedelta(seconds=world.tick / world.game.tick_rate)
    return now.isoformat(" ", "minutes")[:16]


def _row(
    world: World, table: str, name: str | None, score: float | None, duration: float | None
) -> dict[str, str | float]:
    if name is None:
        name = next((text for var in _NAME_VARS if (text := _find(world, var)) and isinstance(text, str)), "")
    if score is None:
        score = _needed_score(world) if ranking_of(world.game, table).by == "score" else _score(world) or 0.0
    if duration is None:
        duration = records.run_time if (records := world.resource(Records)).run else world.time
    cells: tuple[str | float, ...] = (name, score, duration, date_now(world))
    declared = _tables_in(world.settings(Scoring)).get(table)
    more = {key: column.value for key, column in ((declared and declared.columns) or {}).items()}
    return dict(zip(_COLUMNS, cells, strict=True)) | more


def record_score(
    world: World,
    table: ScoreTableName | None = None,
    name: str | None = None,
    score: float | None = None,
    duration: float | None = None,
) -> float:
    """Store a dated row in a score table, and give its rank, or 0 if it is not good enough.

    Left out, `table` is `scores`, `name` the var `player_name` or `name`, `score` the score, and `duration` this
    scene's `time`. With `[run]`, the table and the time are the run's, and a table keeps only its best row.
    """
    records = world.resource(Records)
    table = table or records.run_table or _USUAL_TABLE
    records.recorded_by_game |= table == records.run_table
    tables = _tables_of_run(world) if table == records.run_table else [table]
    return [_record(world, each, _row(world, each, name, score, duration)) for each in tables][-1]


def record_run(world: World) -> None:
    """Give the run its row, if it has scored. Where the lowest is best, a run that was cut short must get none."""
    records = world.resource(Records)
    if world.game.has(Scoring) and not records.recorded_by_game and (_score(world) or 0) > 0:
        for table in _tables_of_run(world):
            if ranking_of(world.game, table).highest_first:
                _record(world, table, _row(world, table, None, None, None))


def _tables_of_run(world: World) -> list[str]:
    """The run's own comes last."""
    own, tables = world.resource(Records).run_table, _tables_in(world.game.fixed(Scoring))
    return [*(name for name, table in tables.items() if table.every_run and name != own), own]


def _record(world: World, table: str, row: dict[str, str | float]) -> int:
    records = world.resource(Records)
    _keep_best(world)
    if _score(world) == 0:  # a score is 0 before any play too, so only a finished game makes that the best
        world.store.keep_best_score(0.0)
    rank = world.store.add_row(ranking_of(world.game, table), row, records.run)
    records.latest[table] = rank
    return rank


def makes_table(world: World, table: ScoreTableName | None = None) -> bool:
    """Whether `record_score` would now find room in a score table."""
    records = world.resource(Records)
    table = table or records.run_table or _USUAL_TABLE
    ranking, row = ranking_of(world.game, table), _row(world, table, None, None, None)
    return any(other is row for other in ranking.sort([*world.store.rivals(ranking, records.run), row])[: ranking.keep])


def clock(seconds: float) -> str:
    """A time as text, in minutes and whole seconds such as 1:05, with hours if there are any."""
    minutes, second = divmod(math.floor(abs(seconds) + 1e-6), 60)
    hours, minute = divmod(minutes, 60)
    return "-" * (seconds <= -1) + (f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}")


def choose_scenes(game: GamePlan, report: Report) -> None:
    """Only a game that has a use for its best score keeps one."""
    if game.has(Scoring) or not game.called.isdisjoint(("best_score", "new_best")):
        for scene in game.scenes.values():
            scene.enable(Records)


def claim_vars(game: GamePlan, report: Report) -> None:
    """These are read by their names alone, with no mention in the game's code."""
    if game.has(Scoring) or not game.called.isdisjoint(_READING_THE_SCORE):
        report.in_use["var"] |= {_USUAL_VAR, *_NAME_VARS}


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


def _audit_calls(audit: Audit) -> None:
    for call in audit.calls("award"):
        audit.check_component(call, "points", Worth)


def plugin(app: App) -> None:
    app.add_check(lambda game, report: game.audits.append(_audit_calls))
    app.add_component("worth", Worth)
    app.add_settings("scoring", Scoring, scope="game")
    app.add_resource(
        Records, name="records", scope="game", cosmetic=True
    )  # it follows from the store, which the hash leaves out
    app.add_system(Phase.COMMIT, follow_score, name="keep_best", needs=Records)
    app.add_check(choose_scenes)
    app.add_check(claim_vars)
    app.add_check(declare_titles)
    app.add_check(check_score_var)
    uses = Uses(reads=[Worth], changes_var=_awarded_var, adds=_added_by_award)
    app.add_action("award", award, vectorized=True, ordered=True, uses=uses)
    app.add_action("record_score", record_score)
    app.add_function("best_score", best_score)
    app.add_function("new_best", new_best)
    app.add_function("makes_table", makes_table)
    app.add_function("score_tables", score_tables)
    app.add_function("table_title", table_title)
    app.add_function("run_table", run_table)
    app.add_function("clock", clock)
