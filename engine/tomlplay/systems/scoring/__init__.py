"""Scores: what a prefab is worth, a best score, and top-N tables."""

from tomlplay import App, Phase, Uses
from tomlplay.systems.scoring.display import clock, declare_titles, run_table, score_tables, table_texts, table_title
from tomlplay.systems.scoring.points import (
    Worth,
    added_by_award,
    audit_calls,
    award,
    awarded_var,
    reset_score,
)
from tomlplay.systems.scoring.records import (
    Records,
    RowsDecide,
    best_score,
    choose_scenes,
    date_now,
    follow_score,
    makes_table,
    new_best,
    record_run,
    record_score,
    stored_best,
)
from tomlplay.systems.scoring.settings import (
    ScoreTableName,
    Scoring,
    check_score_var,
    claim_vars,
    columns_of,
    declared_table,
    known_table,
    main_table,
    ranking_of,
)

__all__ = [
    "Records",
    "RowsDecide",
    "ScoreTableName",
    "Scoring",
    "Worth",
    "clock",
    "columns_of",
    "date_now",
    "declared_table",
    "known_table",
    "main_table",
    "new_best",
    "plugin",
    "ranking_of",
    "record_run",
    "reset_score",
    "stored_best",
    "table_texts",
]


def plugin(app: App) -> None:
    app.add_check(lambda game, report: game.audits.append(audit_calls))
    app.add_component("worth", Worth)
    app.add_settings("scoring", Scoring, scope="game")
    # It follows from the store, which the hash leaves out.
    app.add_resource(Records, name="records", scope="game", cosmetic=True)
    app.add_system(Phase.COMMIT, follow_score, name="keep_best", needs=Records)
    app.add_check(choose_scenes)
    app.add_check(claim_vars)
    app.add_check(declare_titles)
    app.add_check(check_score_var)
    uses = Uses(reads=[Worth], changes_var=awarded_var, adds=added_by_award)
    app.add_action("award", award, vectorized=True, ordered=True, uses=uses)
    app.add_action("record_score", record_score)
    app.add_function("best_score", best_score)
    app.add_function("new_best", new_best)
    app.add_function("makes_table", makes_table)
    app.add_function("score_tables", score_tables)
    app.add_function("table_title", table_title)
    app.add_function("run_table", run_table)
    app.add_function("clock", clock)
