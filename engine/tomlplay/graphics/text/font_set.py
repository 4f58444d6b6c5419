"""The fonts of one game, by their names. Text is measured with the set of the game whose code is running."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar

from tomlplay.base.faults import Fault, closest, did_you_mean
from tomlplay.graphics.text.font import Font
from tomlplay.graphics.text.typefaces import BOLD, BUILT_IN, REGULAR, SUFFIXES, Typeface, built_in

_SEMIBOLD = 600


def font_name(text: str) -> str:
    """The proper spelling of a built-in font's name, or a file's name as it is."""
    if (word := text.strip().lower()) in BUILT_IN:
        return word
    if word.endswith((*SUFFIXES, ".woff", ".woff2")):
        return text
    hint = 'write "regular", "bold" or "display", or the name of a TTF or OTF file in the game\'s folder'
    raise Fault(f"there is no font called {text!r:.60}", hint=did_you_mean(closest(word, BUILT_IN)) or hint)


def _no_file(name: str) -> Typeface:
    raise Fault(f"the font {name!r:.60} can be used only while its game's code runs")


class FontSet(dict[str, Font]):
    """A letter that a font lacks comes from `fallbacks`, else from a built-in font, else from `others`."""

    def __init__(
        self,
        read: Callable[[str], Typeface] = _no_file,
        fallbacks: Sequence[str] = (),
        others: Sequence[str] = (),
        language: str = "und",
    ) -> None:
        self._read, self._fallbacks, self._others, self._language = read, fallbacks, others, language

    def __missing__(self, name: str) -> Font:
        main = self.typeface(name := font_name(name))
        is_bold = name in ("bold", "display") or main.weight >= _SEMIBOLD

        def alike_first(names: Sequence[str]) -> list[Typeface]:
            faces = (self.typeface(each).weighted(BOLD if is_bold else REGULAR) for each in names)
            return sorted(faces, key=lambda face: (face.weight >= _SEMIBOLD) != is_bold)

        plain = built_in("bold" if is_bold else "regular")
        faces = main, *alike_first(self._fallbacks), plain, *alike_first(self._others)
        return self.setdefault(name, Font(list(dict.fromkeys(faces)), self._language))

    def load(self, name: str) -> Font:
        """Raises a fault for a font that cannot be used, which is better done before the frontend asks for it."""
        return self[name]

    def typeface(self, name: str) -> Typeface:
        return built_in(name) if name in BUILT_IN else self._read(name)

    def preferring(self, fallbacks: Sequence[str], language: str) -> "FontSet":
        """The same for one language, given as a BCP 47 tag, whose own fonts come before the other fallbacks."""
        return FontSet(self._read, [*fallbacks, *self._fallbacks], self._others, language)

    def in_use(self) -> AbstractContextManager[None]:
        return _InUse(self)


class _InUse(AbstractContextManager[None]):
    """A class, since every tick enters one, and a generator takes three times as long."""

    def __init__(self, fonts: FontSet) -> None:
        self._fonts = fonts

    def __enter__(self) -> None:
        self._token = current_fonts.set(self._fonts)

    def __exit__(self, *exception: object) -> None:
        current_fonts.reset(self._token)


current_fonts = ContextVar("current_fonts", default=FontSet())  # noqa: B039
