"""Draws frames with OpenGL, through pyglet's batches."""

import numpy as np
from pyglet import gl
from pyglet.graphics import Batch, Group
from pyglet.graphics.shader import Shader, ShaderProgram
from pyglet.graphics.vertexdomain import IndexedVertexDomain

from tomlplay.frontends.desktop.textures import Texture, WordTexture, largest_side
from tomlplay.frontends.rendering import shaders
from tomlplay.frontends.rendering.device import CORNERS, MESH_QUADS, Frame, Words

_LAYOUT = {"vertex": {"location": 0, "count": 1, "format": "i", "instance": False}}


class _Sprites:
    def __init__(self) -> None:
        self.texture = WordTexture()
        self._unsent: Words | None = None

    def fill(self, count: int, words: Words, sources: Words) -> None:
        self.count, self._unsent = count, words
        self.sources = (gl.GLint * sources.size).from_buffer(sources.data)

    def bind(self) -> None:
        self.texture.bind(2)
        if self._unsent is not None:
            self.texture.hold(self._unsent)
            self._unsent = None

    def delete(self) -> None:
        self.texture.delete()


class _Mesh:
    """A batch of quads whose vertices hold only their own numbers."""

    def __init__(self, quads: int) -> None:
        self.batch = Batch()
        self._domain = self.batch.get_domain(True, False, gl.GL_TRIANGLES, Group(), _LAYOUT)
        assert isinstance(self._domain, IndexedVertexDomain)
        self._vertices = self._domain.create(4 * quads, len(CORNERS) * quads)
        self._buffers = self._domain.attrib_name_buffers["vertex"], self._domain.index_buffer
        contents = np.arange(4 * quads), np.add.outer(4 * np.arange(quads), CORNERS).ravel()
        for buffer, content in zip(self._buffers, contents, strict=True):  # the list's accessors copy item by item
            np.frombuffer(buffer.data, np.uint32, len(content))[:] = content  # type: ignore[call-overload]
            buffer.invalidate_region(0, len(content))

    def delete(self) -> None:
        for buffer in self._buffers:
            buffer.delete()
        self._domain.vao.delete()


class PygletDevice:
    """A `Device` for the OpenGL context that is current when it is made. It draws into the bound framebuffer."""

    def __init__(self) -> None:
        self.largest_side = largest_side()
        self._programs: dict[int, tuple[ShaderProgram, int]] = {}
        self._meshes: dict[int, _Mesh] = {}

    def texture(self, width: int, height: int, *, floats: bool = False) -> Texture:
        return Texture(width, height, floats=floats)

    def sprite_buffer(self) -> _Sprites:
        return _Sprites()

    def draw(self, frame: Frame) -> None:
        gl.glViewport(0, 0, *frame.surface)
        if frame.area != (0, 0, *frame.surface):
            gl.glClearColor(0, 0, 0, 1)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glEnable(gl.GL_SCISSOR_TEST)
        gl.glScissor(*frame.area)
        gl.glClearColor(*frame.background, 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        assert isinstance(frame.table, Texture)
        frame.table.bind(1)
        for sprites, needs, page, placing, scissor in frame.calls:
            assert isinstance(sprites, _Sprites)
            program, sources = self._program(needs)
            program.use()
            program["placing"], program["surface"] = placing, frame.surface
            gl.glUniform2iv(sources, len(shaders.ATTRIBUTES), sprites.sources)
            sprites.bind()
            if isinstance(page, Texture):
                page.bind(0)
            gl.glScissor(*scissor)
            for first in range(0, sprites.count, MESH_QUADS):
                program["span"] = first, sprites.count
                self._mesh(min(sprites.count - first, MESH_QUADS)).batch.draw()
        gl.glDisable(gl.GL_SCISSOR_TEST)

    def _program(self, needs: int) -> tuple[ShaderProgram, int]:
        """With the location of its uniform `sources`."""
        if needs not in self._programs:
            vertex, fragment = shaders.variant(needs, "330 core")
            program = ShaderProgram(Shader(vertex, "vertex"), Shader(fragment, "fragment"))
            program["table"], program["words"] = 1, 2
            self._programs[needs] = program, gl.glGetUniformLocation(program.id, b"sources")
        return self._programs[needs]

    def _mesh(self, quads: int) -> _Mesh:
        """A batch draws all that it has, so there are eight sizes to each doubling, and the shader drops the excess."""
        step = max(1 << quads.bit_length() >> 4, 4)
        if (size := -(-quads // step) * step) not in self._meshes:
            self._meshes[size] = _Mesh(size)
        return self._meshes[size]

    def delete(self) -> None:
        for program, _ in self._programs.values():
            program.delete()
        for mesh in self._meshes.values():
            mesh.delete()
