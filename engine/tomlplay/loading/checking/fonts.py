"""The fonts that a game names."""

from collections.abc import Iterable

from tomlplay.ecs.plan import GamePlan
from tomlplay.graphics.text.font_set import FontSet, font_name
from tomlplay.graphics.text.typefaces import BUILT_IN, Typeface, read_typeface
from tomlplay.media.images import AssetBudget


class FontFiles:
    """Reads each file once, as it is first named."""

    def __init__(self, game: GamePlan, budget: AssetBudget) -> None:
        self.fallbacks: Iterable[str] = ()
        self._game, self._budget = game, budget
        self._read: dict[str, Typeface] = {}

    def resolve(self, text: str) -> str:
        if (name := font_name(text)) not in BUILT_IN:
            self._typeface(name)
        return name

    def _typeface(self, name: str) -> Typeface:
        if name not in self._read:
            path = self._game.assets["font", name] = self._game.find_asset(name)
            self._budget.claim(path, path.stat().st_size)
            self._read[name] = read_typeface(path)
        return self._read[name]

    def font_set(self) -> FontSet:
        """Only the files named by now stand in for each other, or layout would depend on what has been shown."""
        return FontSet(self._typeface, list(self.fallbacks), sorted(self._read))
