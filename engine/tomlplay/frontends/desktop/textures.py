"""OpenGL textures, filled from and read into numpy arrays."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

from tomlplay.base.arrays import Array
from tomlplay.frontends.rendering.device import Words, check_side, no_room


def largest_side() -> int:
    """The longest side, in texels, that this graphics card takes."""
    side = gl.GLint()
    gl.glGetIntegerv(gl.GL_MAX_TEXTURE_SIZE, side)
    return side.value


class _Texture:
    def __init__(self, smoothing: int) -> None:
        self.id = gl.GLuint()
        gl.glGenTextures(1, self.id)
        self.bind()
        for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, smoothing)
        for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_CLAMP_TO_EDGE)

    def bind(self, unit: int = 0) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.id)

    def delete(self) -> None:
        gl.glDeleteTextures(1, self.id)


class WordTexture(_Texture):
    """One uint32 a texel."""

    def __init__(self) -> None:
        super().__init__(gl.GL_NEAREST)
        self._width = self._height = 0

    def hold(self, words: Words) -> None:
        """Put these in its top left corner. It must be bound."""
        (height, width), kind = words.shape, (gl.GL_RED_INTEGER, gl.GL_UNSIGNED_INT)
        if width > self._width or height > self._height:
            self._width, self._height = max(width, self._width), max(height, self._height)
            gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, gl.GL_R32UI, self._width, self._height, 0, *kind, None)
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, 0, 0, width, height, *kind, words.ctypes.data)


class Texture(_Texture):
    """Four bytes a texel, or with `floats` four float32."""

    def __init__(self, width: int, height: int, *, floats: bool = False) -> None:
        super().__init__(gl.GL_NEAREST if floats else gl.GL_LINEAR)
        self._format, self._type = (gl.GL_RGBA32F, gl.GL_FLOAT) if floats else (gl.GL_RGBA8, gl.GL_UNSIGNED_BYTE)
        self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        check_side(width, height, largest_side())
        self.width, self.height = width, height
        self.bind()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, self._format, width, height, 0, gl.GL_RGBA, self._type, None)
        if gl.glGetError() == gl.GL_OUT_OF_MEMORY:
            raise no_room(width, height)

    def grow(self, width: int, height: int) -> None:
        texels = self.read()
        self.resize(width, height)
        self.write(0, 0, texels)

    def write(self, left: int, top: int, texels: Array) -> None:
        texels = np.ascontiguousarray(texels)
        height, width = texels.shape[:2]
        self.bind()
        gl.glTexSubImage2D(gl.GL_TEXTURE_2D, 0, left, top, width, height, gl.GL_RGBA, self._type, texels.ctypes.data)

    def read(self) -> NDArray[np.uint8]:
        texels = np.empty((self.height, self.width, 4), np.uint8)
        self.bind()
        gl.glGetTexImage(gl.GL_TEXTURE_2D, 0, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, texels.ctypes.data)
        return texels


class Target:
    """A texture to draw into."""

    def __init__(self) -> None:
        self._texture = Texture(1, 1)
        self._id = gl.GLuint()
        gl.glGenFramebuffers(1, self._id)

    @contextmanager
    def bound(self, width: int, height: int) -> Iterator[None]:
        """Take what the block draws."""
        if (width, height) != (self._texture.width, self._texture.height):
            self._texture.resize(width, height)
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._id)
        gl.glFramebufferTexture2D(gl.GL_FRAMEBUFFER, gl.GL_COLOR_ATTACHMENT0, gl.GL_TEXTURE_2D, self._texture.id, 0)
        yield
        gl.glFinish()

    def picture(self) -> Image.Image:
        size = self._texture.width, self._texture.height
        return Image.frombytes("RGB", size, self._texture.read().data, "raw", "RGBX", 0, -1)

    def delete(self) -> None:
        gl.glDeleteFramebuffers(1, self._id)
        self._texture.delete()
