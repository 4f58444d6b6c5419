"""Plays through pyglet. With no sound device it does the same in silence."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.media.images import AssetBudget

if TYPE_CHECKING:
    from pyglet.media import Player, Source


class PygletSpeaker:
    """A `Speaker`. Call `start` before anything else."""

    def start(self) -> None:
        """Open the sound device."""
        with _stderr_silenced():
            self._decoding = import_module("tomlplay.frontends.desktop.decoding")

    def load(self, path: Path, budget: AssetBudget) -> bytes:
        samples: bytes = self._decoding.load_sound(path, budget)
        return samples

    def play(self, samples: bytes, volume: float, pitch: float) -> "Player":
        return _started(self._decoding.sound_source(samples), volume, pitch)

    def loop(self, path: Path, budget: AssetBudget, volume: float, pitch: float) -> "Player":
        return _started(self._decoding.Loop(path, budget), volume, pitch)


def _started(source: "Source", volume: float, pitch: float) -> "Player":
    from pyglet.media import Player

    player = Player()
    player.volume, player.pitch = volume, pitch
    player.queue(source)
    player.play()
    return player


@contextmanager
def _stderr_silenced() -> Iterator[None]:
    """ALSA and OpenAL complain of a missing device straight to the file descriptor."""
    if sys.platform != "linux":
        yield
        return
    original = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(original, 2)
        os.close(original)
