import json
from contextlib import ExitStack

import pytest

from support.stages import BOX, Desk
from support.trees import write_files
from tomlplay.base.paths import user_folder
from tomlplay.player.modding.page import Modding
from tomlplay.player.session.sources import PlayOptions
from tomlplay.userdata import PlayerSettings


class Visitor(Desk):
    """At a page, with JavaScript's part played by hand."""

    def __init__(self, game, link, bundled):
        self.modding = Modding(link, lambda: self.stage, bundled)
        self._options = PlayOptions(game, allow_plugins=True, seed=1, reload=False)
        self.editor = None
        super().__init__(self._first_stage())

    def _first_stage(self):
        return self.modding.first_stage(self._options, PlayerSettings(user_folder()))

    @property
    def status(self):
        return json.loads(self.modding.status(self.editor is not None))

    @property
    def files(self):
        self.editor = self.editor or self.modding.edit()
        return {file["name"]: file["text"] for file in json.loads(self.editor.files())}

    def replace(self, old, new, name="game.toml"):
        text = self.files[name]
        assert old in text
        self.editor.edit(name, text.replace(old, new, 1))
        self.editor.apply()
        self.frames()

    @property
    def problems(self):
        return json.loads(self.editor.problems())

    def share(self, title=""):
        assert self.files
        return json.loads(self.editor.share(title))

    def turn_off(self):
        if self.modding.switch_off():
            self.leave()
            self.stage, self.editor = self._first_stage(), None
        self.frames()

    def leave(self):
        self.stage.close()
        self.stage = None


@pytest.fixture
def game(tmp_path):
    """Each point is also counted in a stored var."""
    text = BOX.replace("speed = 60", "speed = 60\ntotal = 0").replace('"score += 1"', '"score += 1; total += 1"')
    return write_files(tmp_path / "box", {"game.toml": f'stored.vars = ["total"]\n{text}'})


@pytest.fixture
def visit(game, tmp_path_factory):
    with ExitStack() as visitors:

        def open_page(link="", game=game, bundled=None):
            return visitors.enter_context(Visitor(game, link, bundled or tmp_path_factory.mktemp("page")))

        yield open_page
