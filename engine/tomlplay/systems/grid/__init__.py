"""Movement from cell to cell, and bodies that trail behind."""

from tomlplay import App, Audit, Entity, Phase, Uses
from tomlplay.systems.grid.moving import Grid, blocked, grow, move_on_grid, step, turn
from tomlplay.systems.grid.trails import Trail, TrailParts, tend_trails


def _audit_calls(audit: Audit) -> None:
    for action, needed in ("turn", Grid), ("grow", Trail):
        for call in audit.calls(action):
            audit.check_component(call, "entity", needed)


def plugin(app: App) -> None:
    app.add_check(lambda game, report: game.audits.append(_audit_calls))
    app.add_component("grid", Grid)
    app.add_component("trail", Trail)
    app.add_resource(
        TrailParts,
        name="trail_parts",
        before_save=TrailParts.settle,
        on_destroy=TrailParts.forget,
        on_revive=TrailParts.rejoin,
    )
    app.add_action("turn", turn, vectorized=True, uses=Uses(reads=[Entity], own_writes=[Grid]))
    app.add_action("grow", grow, vectorized=True, uses=Uses(writes=[Entity, Trail, TrailParts], sequential=True))
    app.add_trigger("step", step)
    app.add_trigger("blocked", blocked)
    app.add_system(Phase.MOVEMENT, move_on_grid, needs=Grid)
    app.add_system(Phase.MOVEMENT, tend_trails, after=["move_on_grid"], needs=Trail)
