"""The options that every command which loads a game takes."""

import argparse
import dataclasses
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, Faults, suggest
from tomlplay.base.limits import Limits

if TYPE_CHECKING:
    from tomlplay.runtime.load import Loaded
    from tomlplay.runtime.plugins.finding import Consent

_LIMIT_NAMES = [field.name.replace("_", "-") for field in dataclasses.fields(Limits)]


def _limit(text: str) -> tuple[str, int]:
    name, _, number = text.partition("=")
    name = name.strip().replace("_", "-")
    if name not in _LIMIT_NAMES:
        raise argparse.ArgumentTypeError(
            f"there is no limit called '{name}'; {suggest(name, _LIMIT_NAMES) or 'see --help'}"
        )
    if not (digits := number.strip().replace(",", "").replace("_", "")).isdecimal():
        raise argparse.ArgumentTypeError(f"write it as {name}=NUMBER")
    return name.replace("-", "_"), int(digits)


def language(text: str) -> str:
    """An argument's type."""
    from tomlplay.loading.files.languages import CODE_HINT, language_code

    if not (code := language_code(text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a language's code; {CODE_HINT}")
    return code


def add_game_options(parser: argparse.ArgumentParser, *, optional: bool = False) -> None:
    parser.add_argument(
        "game", metavar="GAME", nargs="?" if optional else None, help="a folder, a .toml or .zip file, or a game's name"
    )
    group = parser.add_argument_group("changing the game")
    group.add_argument(
        "--mod", action="append", default=[], metavar="MOD", help="apply a mod, by path or by name; may be repeated"
    )
    group.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change one value, as in vars.goal=40; may be repeated",
    )
    group.add_argument("--allow-plugins", action="store_true", help="run the Python files that the game names")
    group.add_argument(
        "--limit",
        action="append",
        default=[],
        type=_limit,
        metavar="NAME=NUMBER",
        help=f"change a limit: {', '.join(_LIMIT_NAMES)}",
    )


def add_language_option(parser: argparse.ArgumentParser, default: str) -> None:
    help_text = f"the language to show, such as es or pt-BR (default: {default})"
    parser.add_argument("--language", type=language, metavar="CODE", help=help_text)


def warn_of_missing_language(loaded: "Loaded", code: str | None) -> None:
    from tomlplay.translation.codes import best_match

    languages = loaded.languages
    if code and not best_match([code], languages.names if languages else ["en"]):
        hint = f"it has: {', '.join(languages.names)}" if languages else f"`tomlplay translate GAME {code}` starts one"
        print(Fault(f"this game has no translation for '{code}'", hint=hint, severity="warning"), file=sys.stderr)


def show_notices(notices: Iterable[str]) -> None:
    for notice in dict.fromkeys(notices):
        print(Fault(notice, severity="warning"), file=sys.stderr)


def limits_of(options: argparse.Namespace) -> Limits:
    return Limits(**dict(options.limit))


def _allow(path: Path, digest: str) -> bool:
    return True


def consent_of(options: argparse.Namespace) -> "Consent | None":
    """None leaves it to the player's remembered consent."""
    return _allow if options.allow_plugins else None


def load_audited(options: argparse.Namespace) -> "Loaded":
    """A game that is fit to be given to others. Its warnings are printed."""
    from tomlplay.runtime.audit import audit

    faults = audit(loaded := load(options))
    if any(fault.severity == "error" for fault in faults):
        raise Faults(faults)
    for warning in faults:
        print(warning, file=sys.stderr)
    return loaded


def load(options: argparse.Namespace) -> "Loaded":
    from tomlplay.runtime.load import load_game

    return load_game(options.game, options.mod, options.set, limits=limits_of(options), consent=consent_of(options))
