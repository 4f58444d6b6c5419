"""The JavaScript objects that Python calls. Each is a class in `static/`."""

# ruff: noqa: N802

from array import array
from collections.abc import Callable
from typing import Protocol

from tomlplay.base.arrays import Array


class Graphics(Protocol):
    """graphics.js. Textures and programs go by number."""

    largestSide: int  # noqa: N815

    def addProgram(self, needs: int, vertex: str, fragment: str) -> None: ...

    def resizeTexture(self, number: int, width: int, height: int, floats: bool, keep: bool) -> bool:
        """Makes it, if need be. False if there is no room."""

    def writeTexture(self, number: int, left: int, top: int, width: int, height: int, texels: Array) -> None: ...

    def deleteTexture(self, number: int) -> None: ...

    def setMesh(self, indices: Array, sources: int) -> None:
        """The quads' vertices, and how many words a draw call's `sources` have."""

    def draw(self, frame: "array[float]") -> None: ...


class Voice(Protocol):
    """sound.js."""

    volume: float
    pitch: float
    source: object

    def delete(self) -> None: ...


class Mixer(Protocol):
    """sound.js. It decodes in the background, and a voice starts once its sound is ready."""

    def decode(self, content: bytes, done: Callable[[int], bool]) -> object:
        """`done` is given the bytes of the samples, or -1 for what is no sound, and says whether to keep them."""

    def play(self, sound: object, volume: float, pitch: float, loop: bool) -> Voice: ...


class Page(Protocol):
    """page.js."""

    graphics: Graphics
    mixer: Mixer

    def showTitle(self, title: str) -> None: ...

    def showFullscreen(self, on: bool) -> None: ...

    def showKeyboard(self, on: bool) -> None: ...

    def showControls(self, layout: str) -> None:
        """A `TouchLayout`, as JSON."""
