"""The only code that imports pyglet: it translates events, draws and plays sound."""
