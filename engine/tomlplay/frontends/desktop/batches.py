"""One draw call's sprites in a pyglet batch, filled straight from columns."""

from collections.abc import Sequence

import numpy as np
from pyglet import gl
from pyglet.graphics import Batch, Group
from pyglet.graphics.vertexbuffer import AttributeBufferObject

from tomlplay.base.arrays import Array
from tomlplay.frontends.desktop.quads import Quads
from tomlplay.frontends.desktop.shaders import ATTRIBUTES
from tomlplay.graphics.canvas import PerItem

# Spelled out, not read from a program: a driver may drop an attribute that one variant does not use.
_LAYOUT = {
    name: {"location": location, "count": 1, "format": code, "instance": False}
    for location, (name, code) in enumerate(ATTRIBUTES.items())
}


class SpriteBatch:
    """One vertex for each sprite. The caller sets the program and the textures."""

    def __init__(self) -> None:
        self._batch = Batch()
        self._domain = self._batch.get_domain(False, False, gl.GL_POINTS, Group(), _LAYOUT)
        self._vertices = self._domain.create(1)
        self._buffers: dict[str, AttributeBufferObject] = self._domain.attrib_name_buffers
        self._constants: dict[str, tuple[PerItem, int]] = {}  # an attribute's one value, and how many hold it

    def fill(self, parts: Sequence[Quads]) -> None:
        count = sum(part.count for part in parts)
        if count != self._vertices.count:
            self._vertices.resize(count)
        # The vertex list's own accessors copy item by item, and cache a view for every size that it has ever had.
        for name, buffer in self._buffers.items():
            values = [part.columns[name] for part in parts]
            first = values[0]
            if all(not isinstance(value, np.ndarray) and value == first for value in values):
                held, times = self._constants.get(name, (None, 0))
                if held == first and times >= count:
                    continue
                self._constants[name] = first, count
                _contents(buffer, name, count)[:] = first
            else:
                self._constants.pop(name, None)
                column, start = _contents(buffer, name, count), 0
                for part, value in zip(parts, values, strict=True):
                    column[start : start + part.count] = value
                    start += part.count
            buffer.invalidate_region(0, count)

    def draw(self) -> None:
        self._batch.draw()

    def delete(self) -> None:
        for buffer in self._buffers.values():
            buffer.delete()
        self._domain.vao.delete()


def _contents(buffer: AttributeBufferObject, name: str, count: int) -> Array:
    contents: Array = np.frombuffer(buffer.data, ATTRIBUTES[name], count)  # type: ignore[call-overload]
    return contents
