"""Writes the files that tools make for the user."""

from pathlib import Path

from tomlplay.core.faults import Fault, cause_of
from tomlplay.core.storage import write_atomically


def write_file(path: Path, data: bytes, what: str) -> None:
    """Write atomically, or raise a fault that says what could not be written and why."""
    try:
        write_atomically(path, data)
    except OSError as error:
        raise Fault(f"the {what} could not be written to {path}: {cause_of(error)}") from None


def storable(name: str) -> str:
    """A file's name can hold surrogates, which TOML cannot."""
    return name.encode(errors="replace").decode()
