"""Live reload: notices that a game's files were saved, and carries the running game over into its edited self."""
