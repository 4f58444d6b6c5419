"""The engine's side: TOML games, loaded and run as `tomlplay run` and `tomlplay play` do it."""

import os
from pathlib import Path

from hitches import hitches, leaks
from timing import is_software, most_at_frame_rate, serve, time_ticks
from workloads import MINUTE, WINDOW, field_side

GAMES = Path(__file__).parent / "games"
PREFABS = 200


def many_prefabs():
    """A mod that deals the boxes out among many prefabs."""
    lines = ["scenes.play.spawn.boxes = false"]
    for number in range(PREFABS):
        lines.append(f'prefabs.box{number} = {{ extends = "box", sprite.color = "#{number + 50:02x}b060" }}')
        lines.append(f'scenes.play.spawn.box{number} = "{{population / {PREFABS}}}"')
    return "\n".join(lines)


def started(name, count, entities=None, *, in_view=False, sets=()):
    from tomlplay.testing import play

    side, variant = field_side(entities or count), os.environ.get("VARIANT")
    mods = [many_prefabs() if variant == "prefabs" else GAMES / "mods" / f"{variant}.toml"] if variant else []
    if in_view:
        camera = f"{{ zoom = {WINDOW[0] / side}, position = [{side / 2}, {side / 2}] }}"
        mods.append(f"scenes.play = {{ view.size = {list(WINDOW)}, camera = {camera} }}")
    sets = [f"vars.population={count}", f"scenes.play.size={side}", *sets]
    return play(GAMES / f"{name}.toml", mods=mods, sets=sets, seed=1)


def ticks_of(played, *tallies):
    return time_ticks(played.game.step, tally=lambda: {name: played[name] for name in tallies})


def move(count):
    return ticks_of(started("move", count))


def collide(count):
    return ticks_of(started("collide", count), "touches")


def collide_each(count):
    """Seconds for each entity."""
    report = collide(count)
    return report | {"value": report["value"] / count}


def shots(count):
    return ticks_of(started("shots", count, 2 * count), "hits", "score")


def churn(count):
    return ticks_of(started("churn", count), "replaced")


def turns(count):
    return ticks_of(started("turns", count), "served")


def behaviours(count):
    """Once the guards are out of step."""
    played = started("behaviours", count).step(600)
    return time_ticks(played.game.step, tally=lambda: {"turns": played["turns"]}, together=60)


def memory(count):
    """Bytes that stay allocated for each entity, once the game has run a while. Spare rows count too."""
    import tracemalloc

    started("collide", 1).step(2)
    tracemalloc.start()
    played = started("collide", count).step(10)
    return {"value": tracemalloc.get_traced_memory()[0] / played["count(box)"], "note": ""}


def off_screen(plan):
    from tomlplay.frontends.desktop.offscreen import Offscreen

    screen = Offscreen(plan.find_asset)
    from pyglet import gl

    return screen, gl.gl_info.get_renderer(), gl.glFinish


def submit(count):
    """From positions that are already worked out to filled buffers, with no draw call."""
    from tomlplay.drawing import Rect

    game = started("move", count, in_view=True).game
    screen, renderer, _ = off_screen(game.plan)
    area = Rect(0, 0, *WINDOW)
    return time_ticks(lambda: screen.renderer.submit(game.paint(0.5), area), prepare=game.step) | {"note": renderer}


def whole_frame(game, screen, finish):
    def tick():
        game.step()
        screen.draw(game.paint())
        finish()

    return tick


def frame(count):
    game = started("move", count, in_view=True).game
    screen, renderer, finish = off_screen(game.plan)
    if not is_software(renderer):
        return {"value": None, "note": f"{renderer} is not software GL"}
    return time_ticks(whole_frame(game, screen, finish)) | {"note": renderer}


def capacity(start):
    screen, renderer, finish = off_screen(started("collide", 1).game.plan)
    if is_software(renderer):
        return {"value": None, "note": f"{renderer} is not a GPU"}

    def make_frame(count):
        return whole_frame(started("collide", count, in_view=True).game, screen, finish)

    return most_at_frame_rate(make_frame, start) | {"note": renderer}


def pixel_run(_count):
    """The player runs diagonally throughout, and the goal is out of reach."""
    from tomlplay.testing import play

    played = play("pixel-run", sets=["vars.goal=1e12"], seed=1).tap("space").step(2)
    return time_ticks(played.press("right").press("down").game.step, together=MINUTE)


if __name__ == "__main__":
    serve(
        move,
        collide,
        collide_each,
        shots,
        churn,
        turns,
        behaviours,
        memory,
        submit,
        frame,
        capacity,
        pixel_run,
        hitches,
        leaks,
    )
