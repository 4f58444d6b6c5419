"""Nothing wobbles under a moving camera. Each thing has a colour of its own, and is found in rendered frames."""

import numpy as np
import pytest
from PIL import Image

from tomlplay.testing import play

RED, GREEN, BLUE, YELLOW, CYAN, MAGENTA = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 0), (0, 1, 1), (1, 0, 1)
GAME = """
game = {{ size = [320, 90], pixelated = true }}
[prefabs]
runner = {{ position = [{x}, 45], velocity = [{speed}, 0], sprite = {{ image = "odd.png", color = "#ff0000" }} }}
post.sprite = {{ image = "odd.png", color = "#00ff00" }}
box.sprite = {{ size = [7.3, 5], color = "#0000ff" }}
[scenes.play]
size = [{end}, 90]
spawn.runner = 1
spawn.post = {{ position = [{post}, 35] }}
spawn.box = {{ position = [{box}, 55] }}
[scenes.play.camera]
{camera}
"""


@pytest.fixture
def film(offscreen, assets):
    """Gives a function that plays a game, and gives its frames at a rate which is not that of the ticks."""
    stripes = np.full((9, 15, 3), 255, np.uint8)
    stripes[:, 1::2] = 200
    Image.fromarray(stripes).save(assets / "odd.png")
    mark = Image.new("RGBA", (3000, 40))
    mark.paste("white", (530, 30, 537, 32))
    mark.save(assets / "mark.png")
    offscreen.renderer.reload(list(assets.iterdir()))

    def frames(scale, camera="", more="", *, x=500, speed=37, skip=0):
        target = "" if "position" in camera else 'follow = "runner"\n'
        text = GAME.format(x=x, post=x + 60, box=x + 40.4, end=x + 3000, speed=speed, camera=target + camera)
        (assets / "game.toml").write_text(text + more)
        game, taken = play(assets / "game.toml").step(skip), []
        for _ in range(12):
            game.step()
            taken += [np.asarray(offscreen.render(game.game.paint(blend), scale)) for blend in (0.4, 1)]
        return taken

    return frames


def track(frames, color):
    """Where the thing of a colour begins in each frame. It must look the same in all."""
    lefts, looks = [], []
    for frame in frames:
        lit = ((frame > 100) == color).all(axis=2)
        rows, columns = lit.nonzero()
        lefts.append(columns.min())
        looks.append((frame.max(axis=2) * lit)[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1])
    assert all(look.shape == looks[0].shape and abs(look.astype(int) - looks[0]).max() < 20 for look in looks)
    return np.array(lefts)


def is_steady(places):
    return len(set(places)) == 1


def goes_left(places):
    return np.diff(places).max() <= 0 and places[-1] < places[0]


SCENERY = """
[scenes.play.tilemap]
rows = "#"
cell = [9, 3]
position = [520.3, 60]
legend."#".color = "#ffff00"
[scenes.play.background.layers]
near = { image = "mark.png", color = "#00ffff", offset = [0.5, 0] }
far = { image = "mark.png", color = "#ff00ff", offset = [-220, -3], parallax = [0.37, 1] }
"""


@pytest.mark.parametrize(
    ("scale", "camera"), [(1, ""), (1.37, "smoothing = 0.2"), (2, "zoom = 1.3\ndead_zone = 4.5"), (1.5, "zoom = 1.3")]
)
def test_all_that_stands_in_the_field_moves_as_one(film, scale, camera):
    frames = film(scale, camera, SCENERY)
    post = track(frames, GREEN)
    assert goes_left(post)
    assert all(is_steady(track(frames, color) - post) for color in (BLUE, YELLOW, CYAN))
    far = [((frame > 100) == MAGENTA).all(axis=2).nonzero()[1].min() for frame in frames]
    assert goes_left(far)


@pytest.mark.parametrize("scale", [1, 1.37])
@pytest.mark.parametrize(
    ("camera", "options"),
    [
        ("", {}),
        ("smoothing = 0.1", {"skip": 120}),
        ("zoom = 1.3", {}),
        ("", {"x": 5e6}),
        ('position = "{first(runner).position}"', {}),
    ],
)
def test_the_followed_entity_keeps_its_place(film, scale, camera, options):
    assert is_steady(track(film(scale, camera, **options), RED))


def test_it_draws_ahead_of_a_lagging_camera_without_stepping_back(film):
    assert goes_left(-track(film(1, "smoothing = 0.2"), RED))


@pytest.mark.parametrize("scale", [1, 1.37])
@pytest.mark.parametrize(
    "walk",
    ["runner.velocity.x = 37 * (floor(time * 12) % 2)", "runner.position.x += 0.37"],
    ids=["stop and go", "moved by a rule"],
)
def test_it_and_what_it_carries_keep_their_places_however_it_moves(film, scale, walk):
    more = f"""
        [prefabs.hat]
        attach = {{ to = "{{first(runner)}}", offset = [0.5, -12] }}
        sprite = {{ size = 5, color = "#ffff00" }}
        [scenes.play.rules]
        dress = {{ on = "start", do = "spawn(hat)" }}
        walk = {{ on = "tick", each = "runner", do = "{walk}" }}"""
    frames = film(scale, more=more, speed=0, skip=1)
    assert is_steady(track(frames, RED)) and is_steady(track(frames, YELLOW)) and goes_left(track(frames, GREEN))


def test_once_it_stops_it_keeps_to_the_field_while_the_camera_catches_up(film):
    stop = '[scenes.play.rules.stop]\non = "every(0.51)"\neach = "runner"\ndo = "runner.velocity.x = 0"'
    frames = film(1, "smoothing = 0.3", stop, skip=32)
    assert goes_left(track(frames, RED)) and is_steady(track(frames, RED) - track(frames, GREEN))


def test_a_changing_zoom_does_not_shake_what_it_closes_in_on(film):
    frames = film(1, 'smoothing = 0.2\nzoom = "{1.2 + time / 50}"', speed=0)
    assert is_steady([((frame > 100) == RED).all(axis=2).nonzero()[1].min() for frame in frames])


def test_a_rising_label_keeps_to_the_field(film):
    label = "[scenes.play.rules.say]\non = 'start'\ndo = \"rise('I', [530.5, 20], '#ffff00', duration=1e4)\""
    frames = film(1, more=label)
    assert is_steady(track(frames, YELLOW) - track(frames, GREEN))


@pytest.mark.parametrize(("scale", "camera"), [(1.37, ""), (1, "smoothing = 0.2"), (1, "position = [500.3, 45]")])
@pytest.mark.parametrize(
    "widget",
    [
        'text = "II", color = "#ffff00", offset = [0.5, -20]',
        'text = "I", color = "black", background = "#ffff00", offset = [0, -24], radius = 0',
        'text = "II", color = "#ffff00", position = "{runner.position - [0, 20]}"',
        'value = 1, max = 1, fill = "#ffff00", offset = [0, -20]',
    ],
)
def test_a_widget_keeps_to_its_entity(film, scale, camera, widget):
    more = f'[scenes.play.ui]\ntag = {{ each = "runner", {widget} }}'
    frames = film(scale, camera, more)
    runner = [((frame > 100) == RED).all(axis=2).nonzero()[1].min() for frame in frames]
    assert is_steady(track(frames, YELLOW) - runner)


@pytest.mark.parametrize(
    "widget", ['each = "box", offset = [0, 20]', 'each = "runner", position = "{first(box).position + [0, 20]}"']
)
def test_a_label_at_a_still_place_keeps_to_the_field(film, widget):
    frames = film(1, more=f'[scenes.play.ui]\ntag = {{ text = "II", color = "#ffff00", {widget} }}')
    assert is_steady(track(frames, YELLOW) - track(frames, GREEN))
