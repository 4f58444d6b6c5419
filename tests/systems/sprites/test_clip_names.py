import pytest

from support.games import pointed_at, rule
from tomlplay.runtime.audit import audit
from tomlplay.testing import load

HERO = """
data.moves = ["idle", "wlak"]
prefabs.hero = { sprite.image = "ui/spark.png", animation.clips = { idle = {}, walk = {} } }
scenes.play.spawn.hero = 1
"""


@pytest.mark.parametrize(
    "text",
    [
        rule(each="hero", do="hero.animation.play = 'wlak'"),
        rule(each="hero", do="hero.animation.play = pick(moves) if time > 1 else ''"),
        rule(do="spawn(hero, animation={play: 'wlak'})"),
    ],
)
def test_check_finds_a_misspelt_clip(text):
    [fault] = audit(load(HERO + text))
    assert (fault.severity, fault.hint, pointed_at(fault)[1:5]) == ("error", "did you mean 'walk'?", "wlak")
    assert not audit(load((HERO + text).replace("wlak", "walk")))
