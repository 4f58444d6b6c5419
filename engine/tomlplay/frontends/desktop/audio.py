"""Plays sounds and music. With no sound device it does the same in silence."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault
from tomlplay.frontends.stage import Sound
from tomlplay.media.images import AssetBudget
from tomlplay.userdata import PlayerSettings

if TYPE_CHECKING:
    from pyglet.media import Player, Source

VOICES = 32
"""Sounds that play at once. Another takes the place of the oldest."""


class Audio:
    """Call `use` and `start` before anything else."""

    def __init__(self) -> None:
        self.voices: list[tuple[Player, Sound]] = []
        self.music: Player | None = None
        self._track: str | None = None  # the name last asked for
        self._track_file: Path | None = None  # what is playing
        self._samples: dict[str, bytes] = {}
        self._decoded: dict[Path, bytes] = {}  # so that two names of one file share its samples
        self._gain = 1.0

    def start(self) -> None:
        """Open the sound device."""
        with _stderr_silenced():
            import_module("tomlplay.frontends.desktop.decoding")

    def use(self, find_asset: Callable[[str], Path], budget: AssetBudget, report: Callable[[Fault], None]) -> None:
        """Take sounds from another game. `report` is told once of each that cannot be read."""
        self._find_asset, self._budget, self._report = find_asset, budget, report
        self.reload(())

    def reload(self, changed: Collection[Path]) -> None:
        """Look up every name again. Music plays on unless its file has changed."""
        self._budget.release(self._decoded)
        self._decoded.clear()
        self._samples.clear()
        self._track = None
        if self._track_file in {path.resolve() for path in changed}:
            self._stop_music()

    def play(self, sounds: Iterable[Sound], settings: PlayerSettings) -> None:
        """Start this frame's sounds. Copies of one would only add up to noise, so the loudest stands for all."""
        from tomlplay.frontends.desktop.decoding import sound_source

        gain = _gain(settings, "effects")
        self.voices = [(player, sound) for player, sound in self.voices if player.source]
        if gain != self._gain:
            self._gain = gain
            for player, sound in self.voices:
                player.volume = _share(sound.volume) * gain
        loudest = {sound.name: sound for sound in sorted(sounds, key=lambda sound: sound.volume)}
        for sound in list(loudest.values())[-VOICES:]:
            if (samples := self._load(sound.name)) and gain:
                if len(self.voices) == VOICES:
                    self.voices.pop(0)[0].delete()
                self.voices.append((_started(sound_source(samples), sound, gain), sound))

    def loop(self, track: Sound | None, settings: PlayerSettings) -> None:
        """Have this track playing, or none."""
        from tomlplay.frontends.desktop.decoding import Loop

        gain = _gain(settings, "music")
        if track is None:
            self._track = None
            self._stop_music()
        elif track.name != self._track:
            self._track = track.name
            try:
                if (path := self._find_asset(track.name).resolve()) != self._track_file:
                    self._stop_music()
                    self.music, self._track_file = _started(Loop(path, self._budget), track, gain), path
            except Fault as fault:
                self._stop_music()
                self._report(fault)
        if track and self.music and (self.music.volume, self.music.pitch) != _levels(track, gain):
            self.music.volume, self.music.pitch = _levels(track, gain)

    def close(self) -> None:
        self._stop_music()
        while self.voices:
            self.voices.pop()[0].delete()

    def _stop_music(self) -> None:
        if self.music:
            self.music.delete()
        if self._track_file and self._track_file not in self._decoded:
            self._budget.release([self._track_file])
        self.music = self._track_file = None

    def _load(self, name: str) -> bytes:
        from tomlplay.frontends.desktop.decoding import load_sound

        if name not in self._samples:
            self._samples[name] = b""
            try:
                if (path := self._find_asset(name).resolve()) not in self._decoded:
                    self._decoded[path] = load_sound(path, self._budget)
                self._samples[name] = self._decoded[path]
            except Fault as fault:
                self._report(fault)
        return self._samples[name]


def _started(source: "Source", sound: Sound, gain: float) -> "Player":
    from pyglet.media import Player

    player = Player()
    player.volume, player.pitch = _levels(sound, gain)
    player.queue(source)
    player.play()
    return player


def _levels(sound: Sound, gain: float) -> tuple[float, float]:
    """Volume and pitch, within what every driver takes."""
    return _share(sound.volume) * gain, min(max(sound.pitch, 0.25), 2)


def _gain(settings: PlayerSettings, channel: str) -> float:
    return 0 if settings.muted else settings.volume("master") * settings.volume(channel)


def _share(volume: float) -> float:
    return min(max(volume, 0), 1)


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
