"""Reads the file of a map, within the limits."""

from tomlplay import Fault
from tomlplay.checks import GamePlan


def read_bytes(game: GamePlan, name: str, limit: str) -> bytes:
    """One of the game's files, if it is within a limit."""
    path = game.find_asset(game.resolve("file", name))
    try:
        game.limits.check(limit, path.stat().st_size, f"bytes in '{name}'")
        return path.read_bytes()
    except OSError as error:
        raise Fault(f"cannot read '{name}': {error.strerror}") from None


def decoded(content: bytes, name: str, encoding: str = "utf-8-sig") -> str:
    try:
        return str(content, encoding).replace("\r\n", "\n").replace("\r", "\n")
    except (UnicodeError, LookupError):
        raise Fault(f"'{name}' is not UTF-8 text", hint="save it again, as UTF-8") from None


def read_text(game: GamePlan, name: str) -> str:
    return decoded(read_bytes(game, name, "file_bytes"), name)
