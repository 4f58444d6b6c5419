import wave

from tomlplay.base.limits import Limits
from tomlplay.media.images import AssetBudget


def test_music_that_runs_dry_ends_in_silence(offscreen, openal, tmp_path):
    from pyglet.media import Player

    from tomlplay.frontends.desktop.decoding import Loop

    with wave.open(str(tmp_path / "empty.wav"), "wb") as file:
        file.setparams((1, 2, 22050, 0, "NONE", ""))
    player = Player()
    player.queue(Loop(tmp_path / "empty.wav", AssetBudget(Limits())))
    player.play()
    player.dispatch_event("on_eos")
    assert player.source is None
