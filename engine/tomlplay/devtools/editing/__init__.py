"""Help for whoever is typing a game, in any editor. `workspace.Workspace` is the way in."""
