"""The best score, and the rows of the score tables."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from tomlplay import World
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import Store
from tomlplay.systems.scoring.points import find_var, needed_score, score_now, score_var
from tomlplay.systems.scoring.settings import (
    COLUMNS,
    NAME_VARS,
    USUAL_TABLE,
    ScoreTableName,
    Scoring,
    ranking_of,
    tables_in,
)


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


def follow_score(world: World) -> None:
    if not world.scene.has(RowsDecide):
        _keep_best(world)


def _keep_best(world: World) -> None:
    records = world.resource(Records)
    name = records._var = records._var or score_var(world)
    score = world.vars.get(name, world.game_vars.get(name))
    if score == records._seen or (score := score_now(world)) is None:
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
    return max(world.store.best_score or 0.0, score_now(world) or 0.0)


def new_best(world: World, table: ScoreTableName | None = None) -> bool:
    """Whether the present score has beaten every earlier one. With a table, those of the other runs in it."""
    score, best = score_now(world) or 0.0, world.store.best_score or 0.0
    if table:
        records, ranking = world.resource(Records), ranking_of(world.game, table)
        rows = world.store.rivals(ranking, records.run)
        if not records.run and records.latest.get(table) == 1 and rows and rows[0].get("score") == score:
            del rows[0]
        return score > _highest(rows)
    return score > best or (score == best and world.resource(Records).is_new_best)


def date_now(world: World) -> str:
    """To the minute. It is counted in ticks from the start, so that a replay has the same."""
    now = datetime.fromisoformat(world.started) + timedelta(seconds=world.tick / world.game.tick_rate)
    return now.isoformat(" ", "minutes")[:16]


def _row(
    world: World, table: str, name: str | None, score: float | None, duration: float | None
) -> dict[str, str | float]:
    if name is None:
        name = next((text for var in NAME_VARS if (text := find_var(world, var)) and isinstance(text, str)), "")
    if score is None:
        score = needed_score(world) if ranking_of(world.game, table).by == "score" else score_now(world) or 0.0
    if duration is None:
        duration = records.run_time if (records := world.resource(Records)).run else world.time
    cells: tuple[str | float, ...] = (name, score, duration, date_now(world))
    declared = tables_in(world.settings(Scoring)).get(table)
    more = {key: column.value for key, column in ((declared and declared.columns) or {}).items()}
    return dict(zip(COLUMNS, cells, strict=True)) | more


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
    table = table or records.run_table or USUAL_TABLE
    records.recorded_by_game |= table == records.run_table
    tables = _tables_of_run(world) if table == records.run_table else [table]
    return [_record(world, each, _row(world, each, name, score, duration)) for each in tables][-1]


def record_run(world: World) -> None:
    """Give the run its row, if it has scored. Where the lowest is best, a run that was cut short must get none."""
    records = world.resource(Records)
    if world.game.has(Scoring) and not records.recorded_by_game and (score_now(world) or 0) > 0:
        for table in _tables_of_run(world):
            if ranking_of(world.game, table).highest_first:
                _record(world, table, _row(world, table, None, None, None))


def _tables_of_run(world: World) -> list[str]:
    """The run's own comes last."""
    own, tables = world.resource(Records).run_table, tables_in(world.game.fixed(Scoring))
    return [*(name for name, table in tables.items() if table.every_run and name != own), own]


def _record(world: World, table: str, row: dict[str, str | float]) -> int:
    records = world.resource(Records)
    _keep_best(world)
    if score_now(world) == 0:  # a score is 0 before any play too, so only a finished game makes that the best
        world.store.keep_best_score(0.0)
    rank = world.store.add_row(ranking_of(world.game, table), row, records.run)
    records.latest[table] = rank
    return rank


def makes_table(world: World, table: ScoreTableName | None = None) -> bool:
    """Whether `record_score` would now find room in a score table."""
    records = world.resource(Records)
    table = table or records.run_table or USUAL_TABLE
    ranking, row = ranking_of(world.game, table), _row(world, table, None, None, None)
    return any(other is row for other in ranking.sort([*world.store.rivals(ranking, records.run), row])[: ranking.keep])


def choose_scenes(game: GamePlan, report: Report) -> None:
    """Only a game that has a use for its best score keeps one."""
    if game.has(Scoring) or not game.called.isdisjoint(("best_score", "new_best")):
        for scene in game.scenes.values():
            scene.enable(Records)
