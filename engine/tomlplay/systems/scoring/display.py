"""What a screen of scores shows: which tables, their titles, and times."""

import math
from collections.abc import Iterable

from tomlplay import World
from tomlplay.checks import GamePlan, Report
from tomlplay.playing import TextSource
from tomlplay.systems.scoring.records import Records
from tomlplay.systems.scoring.settings import USUAL_TABLE, ScoreTableName, Scoring, main_table, ranking_of, tables_in


def table_texts(game: GamePlan) -> Iterable[TextSource]:
    """What the declared tables can show."""
    for table in tables_in(game.fixed(Scoring)).values():
        yield TextSource.key(table, "headings")
        yield from (TextSource.key(column, "value") for column in (table.columns or {}).values())


def declare_titles(game: GamePlan, report: Report) -> None:
    if "table_title" in game.called:
        game.texts.gives("table_title", TextSource.own("Earlier", "Scores"))
        for name, table in tables_in(game.fixed(Scoring)).items():
            as_words = TextSource.own(_as_words(name), place=table.place_of())
            game.texts.gives("table_title", TextSource.key(table, "title") if table.has("title") else as_words)


def _as_words(name: str) -> str:
    return name.replace("_", " ").capitalize()


def score_tables(world: World) -> list[str]:
    """The names of the game's score tables. Beside others, `scores` counts only if it is declared or has rows."""
    names = list(tables_in(world.game.fixed(Scoring)))
    if USUAL_TABLE not in names and (not names or world.store.rows(ranking_of(world.game, USUAL_TABLE))):
        names.append(USUAL_TABLE)
    return names


def table_title(world: World, table: ScoreTableName) -> str:
    """A score table's `title`, or else its name as words. Where another has taken its place, `scores` is "Earlier"."""
    tables = tables_in(world.settings(Scoring))
    if table not in tables:
        return "Scores" if table == main_table(world.game) else "Earlier"
    return tables[table].title or _as_words(table)


def run_table(world: World) -> str:
    """The score table of the present or the last run, or else the first of `score_tables()`."""
    return world.resource(Records).run_table or score_tables(world)[0]


def clock(seconds: float) -> str:
    """A time as text, in minutes and whole seconds such as 1:05, with hours if there are any."""
    minutes, second = divmod(math.floor(abs(seconds) + 1e-6), 60)
    hours, minute = divmod(minutes, 60)
    return "-" * (seconds <= -1) + (f"{hours}:{minute:02}:{second:02}" if hours else f"{minute}:{second:02}")
