"""A game as a person plays it: live reload, fault overlays, saves and the last run's replay. No pyglet is needed."""
