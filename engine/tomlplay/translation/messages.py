"""What the engine itself says to players. A finished message is matched against these templates as it is drawn."""

IN_GAME: tuple[str, ...] = ()
