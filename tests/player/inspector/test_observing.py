import pytest

from support.stages import BOX, Desk
from tomlplay.input.state import InputEvent
from tomlplay.player.inspector.observing import Observation
from tomlplay.runtime.load import load_game


class Session:
    """A game in a window, with the inspector following one subject."""

    def __init__(self, running, path, subject):
        self.running, self.path, self.observation = running, path, Observation()
        self.observation.follow(running)
        self.observation.explain(subject)

    def score(self, times):
        for _ in range(times):
            for kind in "press", "release":
                self.running.send(InputEvent(kind, "space"))
                self.running.step()
                self.observation.follow(self.running)

    def edit(self, old, new):
        self.path.write_text(self.path.read_text().replace(old, new))
        self.running.reload(load_game(self.path))
        self.observation.follow(self.running)

    def rewind(self, ticks):
        self.observation.stop()
        self.running.timeline.rewind(ticks)
        self.observation.follow(self.running)

    @property
    def said(self):
        return "\n".join(self.observation.explanation())


@pytest.fixture
def watch(tmp_path):
    (path := tmp_path / "box.toml").write_text(BOX)
    with Desk.playing(path, reload=False) as desk:
        yield lambda subject: Session(desk.stage.running, path, subject)


def test_a_rules_count_outlasts_a_reload_and_goes_back_with_a_rewind(watch):
    session = watch("play.count")
    session.score(3)
    session.edit("[game]", "\n\n[game]")
    assert "fired 3 times so far, last at tick 5" in session.said and "box.toml:32:" in session.said
    session.score(2)
    assert "fired 5 times so far, last at tick 9" in session.said
    session.rewind(3)
    assert "fired once at tick 7" in session.said and "fired 4 times so far, last at tick 7" in session.said


def test_a_vars_story_outlasts_a_reload_a_load_and_a_rewind(watch):
    session = watch("game.score")
    session.score(2)
    session.running.timeline.save("quick")
    session.edit("score += 1", "score += 10")
    session.score(1)
    assert "tick 5: 2 -> 12, by the rule 'count'" in session.said and "changed it 3 times" in session.said
    session.running.timeline.load("quick")
    assert "12 -> 2, by loading a save" in session.said and "changed it 3 times" in session.said
    session.score(3)
    session.rewind(2)
    assert "is 22 at tick 8" in session.said and "changed it 5 times" in session.said


def test_an_edit_is_named_as_the_cause_of_its_change(watch):
    session = watch("box.hp")
    session.score(1)
    session.edit("hp = 3", "hp = 8")
    assert "3 -> 8 for box 1, by an edit of the game's files" in session.said
    session.edit("hp", "life")
    assert (session.observation.subject, session.said) == ("", "")


def test_a_new_subject_is_recalled_from_before_a_reload(watch):
    session = watch("")
    session.score(2)
    session.edit("speed = 60", "speed = 90")
    session.observation.explain("play.count")
    assert "fired twice so far, last at tick 3" in session.said
