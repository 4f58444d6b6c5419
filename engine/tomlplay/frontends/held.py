"""Turns what the player's devices report into presses and releases of named keys."""

import math
from collections.abc import Hashable

from tomlplay.frontends.stage import Stage
from tomlplay.input import keys

_DEAD_ZONE = 0.2  # of a stick's travel; a worn one rests this far off centre
_PRESS_AT, _RELEASE_AT = 0.5, 0.4  # apart, so that a stick held at the threshold does not chatter


class HeldKeys:
    """What is held. Where two things have one name, as both shifts do, it is held for as long as either is."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self._names: dict[Hashable, str] = {}
        self._axes: dict[str, dict[Hashable, float]] = {name: {} for name in keys.PAD_AXES}

    def __contains__(self, name: str) -> bool:
        return name in self._names.values()

    def press(self, source: Hashable, name: str) -> None:
        is_new = name not in self
        self._names[source] = name
        if is_new:
            self.stage.press(name)

    def release(self, source: Hashable) -> None:
        if (name := self._names.pop(source, None)) and name not in self:
            self.stage.release(name)

    def tilt(self, device: Hashable, name: str, amount: float) -> None:
        """Hold a key part of the way."""
        amounts = self._axes[name]
        before = max(amounts.values(), default=0)
        amounts[device] = amount
        if (after := max(amounts.values())) != before:
            self.stage.axis(name, after)
        if amount >= _PRESS_AT:
            self.press((device, name), name)
        elif amount < _RELEASE_AT:
            self.release((device, name))

    def push_stick(self, pad: Hashable, stick: str, right: float, up: float) -> None:
        """`stick` is what its keys' names begin with."""
        length = math.hypot(right, up)
        gain = _past_dead_zone(length) / length if length else 0
        for way, amount in _ways(right, up):
            self.tilt(pad, f"{stick}-{way}", round(amount * gain, 2))

    def pull_trigger(self, pad: Hashable, name: str, amount: float) -> None:
        self.tilt(pad, name, round(_past_dead_zone(amount), 2))

    def point_dpad(self, pad: Hashable, right: float, up: float) -> None:
        for way, amount in _ways(right, up):
            if amount:
                self.press((pad, f"pad-{way}"), f"pad-{way}")
            else:
                self.release((pad, f"pad-{way}"))

    def unplug(self, pad: Hashable) -> None:
        """A pad's buttons have the source (pad, name)."""
        for name in keys.PAD_AXES:
            self.tilt(pad, name, 0)
        for name in keys.PAD:
            self.release((pad, name))

    def release_all(self) -> None:
        for name, amounts in self._axes.items():
            for device in amounts:
                self.tilt(device, name, 0)
        for source in list(self._names):
            self.release(source)


def _ways(right: float, up: float) -> list[tuple[str, float]]:
    return [("left", max(0, -right)), ("right", max(0, right)), ("up", max(0, up)), ("down", max(0, -up))]


def _past_dead_zone(amount: float) -> float:
    return min(max(amount - _DEAD_ZONE, 0) / (1 - _DEAD_ZONE), 1)
