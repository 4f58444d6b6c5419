"""Shows a stage in a window. The only code that imports pyglet.

Importing this package loads no OpenGL: `play` and `Offscreen` do, and the first of them settles for the whole process
whether pyglet runs with a display. So a process that has drawn off screen cannot open a window afterwards.
"""
