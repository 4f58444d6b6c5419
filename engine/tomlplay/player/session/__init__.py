"""A game that runs in a window: its files, and the run that is played or replayed. No pyglet is needed."""
