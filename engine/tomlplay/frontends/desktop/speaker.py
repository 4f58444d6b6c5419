"""Plays through pyglet. It is silent while there is no sound device, and the music goes on when one comes."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakSet

from tomlplay.media.images import AssetBudget

if TYPE_CHECKING:
    from pyglet.media import Player, Source

RETRY_SECONDS = 1.0
_RETRY_SHARE = 0.005  # the most of the time that goes to looking for a device


class PygletSpeaker:
    """A `Speaker`. Call `start` before anything else, and `watch` every frame."""

    def __init__(self) -> None:
        self._voices: WeakSet[PygletVoice] = WeakSet()
        self._next_look = 0.0
        self.is_silent = True

    def start(self) -> None:
        """Open the sound device."""
        os.environ.setdefault("ALSOFT_LOGLEVEL", "0")  # or OpenAL prints errors when its device goes
        with _stderr_silenced():
            self._decoding = import_module("tomlplay.frontends.desktop.decoding")
            self._device = import_module("tomlplay.frontends.desktop.sound_device")
        self.is_silent = not self._device.is_connected()
        self._next_look = time.monotonic() + RETRY_SECONDS

    def watch(self) -> None:
        if (began := time.monotonic()) < self._next_look:
            return
        if not self.is_silent and not self._device.is_connected():
            self.fall_silent()
        if self.is_silent:
            with _stderr_silenced():
                self.is_silent = not self._device.connect()
            for voice in list(self._voices):
                voice.resume()
        self._next_look = began + max(RETRY_SECONDS, (time.monotonic() - began) / _RETRY_SHARE)

    def fall_silent(self) -> None:
        """The device has failed."""
        self.is_silent = True
        for voice in list(self._voices):
            voice.interrupt()
        self._device.disconnect()

    def load(self, path: Path, budget: AssetBudget) -> bytes:
        samples: bytes = self._decoding.load_sound(path, budget)
        return samples

    def play(self, samples: bytes, volume: float, pitch: float) -> "PygletVoice":
        return self._started(PygletVoice(self, self._decoding.sound_source(samples), volume, pitch, loops=False))

    def loop(self, path: Path, budget: AssetBudget, volume: float, pitch: float) -> "PygletVoice":
        return self._started(PygletVoice(self, self._decoding.Loop(path, budget), volume, pitch, loops=True))

    def _started(self, voice: "PygletVoice") -> "PygletVoice":
        self._voices.add(voice)
        voice.resume()
        return voice


class PygletVoice:
    """A `Voice`. When the device goes, a sound ends and a loop waits."""

    def __init__(self, speaker: PygletSpeaker, source: "Source", volume: float, pitch: float, *, loops: bool) -> None:
        self._speaker, self._loops = speaker, loops
        self._source: Source | None = source
        self._levels = {"volume": volume, "pitch": pitch}
        self.player: Player | None = None

    @property
    def source(self) -> object:
        return self.player.source if self.player else self._source

    @property
    def volume(self) -> float:
        return self._levels["volume"]

    @volume.setter
    def volume(self, volume: float) -> None:
        self._set("volume", volume)

    @property
    def pitch(self) -> float:
        return self._levels["pitch"]

    @pitch.setter
    def pitch(self, pitch: float) -> None:
        self._set("pitch", pitch)

    def _set(self, name: str, level: float) -> None:
        if level != self._levels[name]:
            self._levels[name] = level
            if self.player:
                with self._using_device():
                    setattr(self.player, name, level)

    def resume(self) -> None:
        from pyglet.media import Player

        if self._speaker.is_silent:
            self.interrupt()
        elif self._source:
            self.player = player = Player()
            player.volume, player.pitch = self.volume, self.pitch
            with self._using_device():
                player.queue(self._source)
                player.play()

    def interrupt(self) -> None:
        if not self._loops:
            self._source = None
        if player := self.player:
            self.player = None
            with suppress(Exception):
                player.delete()
            player._audio_player = None  # or it would fail again as it is collected

    def delete(self) -> None:
        self._source = None
        self.interrupt()

    @contextmanager
    def _using_device(self) -> Iterator[None]:
        try:
            yield
        except Exception:  # each driver fails in its own way
            self._speaker.fall_silent()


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
