"""Plays through the browser's Web Audio."""

from collections.abc import Callable
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.frontends.audio import read_sound
from tomlplay.frontends.web.page import Mixer, Voice
from tomlplay.media.images import AssetBudget


class _Samples:
    def __init__(self, sound: object, size: int) -> None:
        self.sound, self._size = sound, size

    def __len__(self) -> int:
        return self._size


class WebSpeaker:
    """A `Speaker`. The browser decodes later, so a sound that it cannot read is a fault for `report`."""

    def __init__(self, mixer: Mixer, report: Callable[[Fault], None]) -> None:
        self._mixer, self._report = mixer, report

    def load(self, path: Path, budget: AssetBudget) -> _Samples:
        content = read_sound(path, budget)

        def done(size: int) -> bool:
            try:
                if size < 0:
                    hint = "a newer browser may, and all of them play WAV and MP3"
                    raise Fault(f"this browser cannot play the sound '{path.name}'", hint=hint)
                budget.claim(path, size)
            except Fault as fault:
                self._report(fault)
                return False
            return True

        return _Samples(self._mixer.decode(content, done), len(content))

    def play(self, samples: _Samples, volume: float, pitch: float) -> Voice:
        return self._mixer.play(samples.sound, volume, pitch, False)

    def loop(self, path: Path, budget: AssetBudget, volume: float, pitch: float) -> Voice:
        return self._mixer.play(self.load(path, budget).sound, volume, pitch, True)
