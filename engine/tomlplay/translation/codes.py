"""Language tags: which one serves a player, and what each language calls itself."""

import os
import sys
from collections.abc import Collection, Iterable
from functools import cache

from tomlplay.loading.files.languages import language_code
from tomlplay.userdata import PlayerSettings

ENGINES_LANGUAGE = "en"
_NAMES = {
    "af": "Afrikaans", "ar": "العربية", "be": "Беларуская", "bg": "Български", "bn": "বাংলা", "ca": "Català",
    "cs": "Čeština", "cy": "Cymraeg", "da": "Dansk", "de": "Deutsch", "el": "Ελληνικά", "en": "English",
    "eo": "Esperanto", "es": "Español", "et": "Eesti", "eu": "Euskara", "fa": "فارسی", "fi": "Suomi",
    "fil": "Filipino", "fr": "Français", "ga": "Gaeilge", "gl": "Galego", "he": "עברית", "hi": "हिन्दी",
    "hr": "Hrvatski", "hu": "Magyar", "id": "Bahasa Indonesia", "is": "Íslenska", "it": "Italiano", "ja": "日本語",
    "ko": "한국어", "lt": "Lietuvių", "lv": "Latviešu", "ms": "Bahasa Melayu", "nb": "Norsk bokmål",
    "nl": "Nederlands", "nn": "Norsk nynorsk", "no": "Norsk", "pl": "Polski", "pt": "Português",
    "pt-BR": "Português (Brasil)", "ro": "Română", "ru": "Русский", "sk": "Slovenčina", "sl": "Slovenščina",
    "sr": "Српски", "sv": "Svenska", "sw": "Kiswahili", "ta": "தமிழ்", "th": "ไทย", "tr": "Türkçe",
    "uk": "Українська", "ur": "اردو", "vi": "Tiếng Việt", "zh": "中文", "zh-CN": "简体中文", "zh-Hans": "简体中文",
    "zh-Hant": "繁體中文", "zh-TW": "繁體中文",
}  # fmt: skip
_TRADITIONAL = {"Hant", "TW", "HK", "MO"}  # of Chinese


def name_of_language(code: str) -> str:
    language, _, rest = code.partition("-")
    return _NAMES.get(code) or (f"{_NAMES[language]} ({rest})" if language in _NAMES else code)


def lineage(code: str) -> list[str]:
    """From the widest tag to the code itself, as in ["es", "es-MX"]."""
    parts = code.split("-")
    return ["-".join(parts[:count]) for count in range(1, len(parts) + 1)]


def best_match(wanted: Iterable[str], available: Collection[str]) -> str:
    """For the first wanted language that is there: that tag, a wider one, or another region's. Else empty."""
    for code in filter(None, map(language_code, wanted)):
        line = lineage(code)
        if kin := [other for other in available if lineage(other)[0] == line[0]]:
            return max(kin, key=lambda it: (_is_traditional(it) == _is_traditional(code), it in line and len(it)))
    return ""


def _is_traditional(code: str) -> bool:
    return code.startswith("zh-") and not _TRADITIONAL.isdisjoint(code.split("-"))


def languages_wanted(settings: PlayerSettings) -> list[str]:
    """In order of preference."""
    return [settings.language_for_now, settings.language, *_system_languages()]


def _system_languages() -> list[str]:
    """As in gettext, the environment comes first on every system."""
    locale_name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    named = [name for name in (*os.environ.get("LANGUAGE", "").split(":"), locale_name) if language_code(name)]
    return named or _desktop_languages()


@cache
def _desktop_languages() -> list[str]:
    found: list[str] = []
    if sys.platform == "win32":
        import ctypes
        import locale

        found = [locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")]
    elif sys.platform == "darwin":
        import plistlib
        from contextlib import suppress
        from pathlib import Path

        with suppress(OSError, ValueError):
            preferences = (Path.home() / "Library/Preferences/.GlobalPreferences.plist").read_bytes()
            found = plistlib.loads(preferences).get("AppleLanguages", [])
    return found
