"""Lets a system skip the ticks in which it would change nothing."""

from typing import Any

from tomlplay import World


class Watch:
    """Some columns as a system last left them."""

    def __init__(self) -> None:
        self._version = -1
        self._columns: list[Any] = []
        self._contents: list[bytes] = []

    def remember(self, world: World, columns: list[Any]) -> None:
        self._version, self._columns = world.rows.version, columns
        self._contents = [column.tobytes() for column in columns]

    def unchanged(self, world: World) -> bool:
        """Whether the columns are as they were, and no entity has come or gone."""
        return self._version == world.rows.version and self._contents == [column.tobytes() for column in self._columns]
