"""OpenGL textures, filled from and read into numpy arrays."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pyglet import gl

from tomlplay.base.arrays import Array
from tomlplay.base.faults import Fault


def largest_side() -> int:
    """The longest side, in texels, that this graphics card takes."""
    side = gl.GLint()
    gl.glGetIntegerv(gl.GL_MAX_TEXTURE_SIZE, side)
    return side.value


class Texture:
    """Four bytes a texel, or with `floats` four float32. Its first row is a picture's top."""

    def __init__(self, width: int, height: int, *, floats: bool = False) -> None:
        self.id = gl.GLuint()
        self._format, self._type = (gl.GL_RGBA32F, gl.GL_FLOAT) if floats else (gl.GL_RGBA8, gl.GL_UNSIGNED_BYTE)
        gl.glGenTextures(1, self.id)
        self.resize(width, height)
        for setting in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_NEAREST if floats else gl.GL_LINEAR)
        for setting in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, setting, gl.GL_CLAMP_TO_EDGE)

    def bind(self, unit: int = 0) -> None:
        gl.glActiveTexture(gl.GL_TEXTURE0 + unit)
        gl.glBindTexture(gl.GL_TEXTURE_2D, self.id)

    def resize(self, width: int, height: int) -> None:
        """Change the size, and lose the contents."""
        if max(width, height) > largest_side():
            raise Fault(f"this graphics card cannot hold a picture of {width:,} by {height:,} pixels")
        self.width, self.height = width, height
        self.bind()
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, self._format, width, height, 0, gl.GL_RGBA, self._type, None)
        if gl.glGetError() == gl.GL_OUT_OF_MEMORY:
            raise Fault(f"there is not enough graphics memory for a picture of {width:,} by {height:,} pixels")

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

    def delete(self) -> None:
        gl.glDeleteTextures(1, self.id)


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
