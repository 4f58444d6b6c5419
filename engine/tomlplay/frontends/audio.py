"""Decides which sounds and music play, and how loudly."""

from collections.abc import Callable, Collection, Iterable, Sized
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from tomlplay.base.faults import Fault, cause_of
from tomlplay.frontends.stage import Sound
from tomlplay.media.images import AssetBudget
from tomlplay.userdata import PlayerSettings

VOICES = 32
"""Sounds that play at once. Another takes the place of the oldest."""


_Samples = TypeVar("_Samples", bound=Sized)


class Voice(Protocol):
    """A sound or a track that has been started."""

    volume: float
    pitch: float

    @property
    def source(self) -> object:
        """False once it has ended."""

    def delete(self) -> None: ...


class Speaker(Protocol[_Samples]):
    """A sound device, with its decoders. They raise a fault for a file that they cannot read."""

    def load(self, path: Path, budget: AssetBudget) -> _Samples: ...

    def play(self, samples: _Samples, volume: float, pitch: float) -> Voice: ...

    def loop(self, path: Path, budget: AssetBudget, volume: float, pitch: float) -> Voice: ...


def read_sound(path: Path, budget: AssetBudget) -> bytes:
    """The file as it is, for a `Speaker` to decode."""
    try:
        budget.claim(path, path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise Fault(f"cannot read the sound '{path.name}': {cause_of(error)}") from None


class Audio(Generic[_Samples]):
    """Call `use` before anything else."""

    def __init__(self, speaker: Speaker[_Samples]) -> None:
        self._speaker = speaker
        self.voices: list[tuple[Voice, Sound]] = []
        self.music: Voice | None = None
        self._track: str | None = None  # the name last asked for
        self._track_file: Path | None = None  # what is playing
        self._samples: dict[str, _Samples | None] = {}
        self._decoded: dict[Path, _Samples] = {}  # so that two names of one file share its samples
        self._gain = 1.0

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
                self.voices.append((self._speaker.play(samples, *_levels(sound, gain)), sound))

    def loop(self, track: Sound | None, settings: PlayerSettings) -> None:
        """Have this track playing, or none."""
        gain = _gain(settings, "music")
        if track is None:
            self._track = None
            self._stop_music()
        elif track.name != self._track:
            self._track = track.name
            try:
                if (path := self._find_asset(track.name).resolve()) != self._track_file:
                    self._stop_music()
                    self.music = self._speaker.loop(path, self._budget, *_levels(track, gain))
                    self._track_file = path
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

    def _load(self, name: str) -> _Samples | None:
        if name not in self._samples:
            self._samples[name] = None
            try:
                if (path := self._find_asset(name).resolve()) not in self._decoded:
                    self._decoded[path] = self._speaker.load(path, self._budget)
                self._samples[name] = self._decoded[path]
            except Fault as fault:
                self._report(fault)
        return self._samples[name]


def _levels(sound: Sound, gain: float) -> tuple[float, float]:
    """Volume and pitch, within what every driver takes."""
    return _share(sound.volume) * gain, min(max(sound.pitch, 0.25), 2)


def _gain(settings: PlayerSettings, channel: str) -> float:
    return 0 if settings.muted else settings.volume("master") * settings.volume(channel)


def _share(volume: float) -> float:
    return min(max(volume, 0), 1)
