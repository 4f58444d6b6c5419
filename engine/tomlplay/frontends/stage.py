"""What the window needs from whatever it shows."""

# ruff: noqa: B027
# A stage overrides only the events that it cares about.

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.graphics.canvas import Canvas
from tomlplay.media.icons import OWN_ICON
from tomlplay.userdata import PlayerSettings


class Sound(NamedTuple):
    """An asset to play."""

    name: str
    volume: float = 1
    pitch: float = 1
    """2 is an octave up, and twice as fast."""


class Stage(ABC):
    """A game, a launcher or anything else that ticks and paints. Its attributes are read every frame.

    Keys have the names of `input.keys`. Each press is followed by one release, even if the window loses the focus.
    """

    settings: PlayerSettings
    """The window follows their volumes, mute and fullscreen, and changes the last two on F10 and F11."""
    limits: Limits
    failed = False
    """Once closed: whether it ended in a way that calls for a failing exit status."""

    @property
    @abstractmethod
    def size(self) -> tuple[float, float]:
        """The screen's width and height, which the window scales to fit."""

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def icon(self) -> Path:
        return OWN_ICON

    @property
    def tick_rate(self) -> float:
        return 60

    @property
    def music(self) -> Sound | None:
        """The track to loop. It plays on for as long as the name stays the same."""
        return None

    @property
    def bindings(self) -> Mapping[str, Sequence[str]] | None:
        """The keys of each action, from which a phone gets its on-screen controls. None if the pointer does it all."""
        return None

    @property
    def wants_menu_button(self) -> bool:
        """Whether a phone should have a button for Escape."""
        return False

    @property
    def wants_text(self) -> bool:
        """Whether a phone should show its keyboard."""
        return False

    @property
    def takes_typing(self) -> bool:
        """Whether keys stand for letters, as in a text field or in the launcher, which searches as one types."""
        return self.wants_text or self.bindings is None

    @abstractmethod
    def find_asset(self, name: str) -> Path:
        """The file of an image or sound. Raises a fault if there is none."""

    def begin_frame(self) -> None:
        """Called before the ticks of every frame but the first, so slow work here never delays the first picture."""

    def press(self, key: str) -> None:
        """A key went down. Before a mouse button, `point` says where."""

    def release(self, key: str) -> None: ...

    def repeat(self, key: str) -> None:
        """An editing key, such as an arrow or backspace, has been held long enough to act again."""

    def text(self, text: str) -> None:
        """Typed or pasted characters, none of them a control character. They follow the press that made them."""

    def point(self, x: float, y: float) -> None:
        """The pointer moved. The point is on the screen, and stays at its edge while the pointer is on a black bar."""

    def axis(self, key: str, amount: float) -> None:
        """How far one of `keys.PAD_AXES` is held, from 0 to 1. About halfway, it is pressed or released as well."""

    def drop(self, paths: Sequence[Path]) -> None:
        """Files or folders were dragged onto the window."""

    def focus(self, focused: bool) -> None:
        """The player has switched to another program, or come back."""

    def tick(self) -> None:
        """Advance one tick. All of a frame's ticks come before `successor`, so a finished stage may get a few more."""

    @abstractmethod
    def paint(self, canvas: Canvas) -> None: ...

    def say(self, message: str) -> str:
        """One of the engine's own, in the player's language."""
        return message

    def take_sounds(self) -> Iterable[Sound]:
        """The sounds to start, each given once."""
        return ()

    def take_changed_files(self) -> Collection[Path]:
        """The files that were saved since the last call. If there are any, every name is looked up afresh."""
        return ()

    def report(self, fault: Fault) -> None:
        """An image or sound could not be used. The window carries on without it, unless this raises."""

    def successor(self) -> "Stage | None":
        """What to show from now on: this stage itself, another, or None to close the window."""
        return self

    def suspend(self) -> None:
        """It is out of sight, and may be ended with no `close`, as a phone ends a page."""

    def close(self) -> None:
        """The stage has been replaced, or the window is closing for any reason."""
