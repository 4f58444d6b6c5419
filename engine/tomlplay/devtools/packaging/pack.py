"""Makes one zip of a game."""

import tempfile
from pathlib import Path

from tomlplay.base.faults import Fault
from tomlplay.devtools.packaging.contents import check_copy, contents_of
from tomlplay.devtools.packaging.writing import is_marked_zip, making, write_zip
from tomlplay.runtime.load import Loaded

_MARK = b"Made by tomlplay pack. Open it with: tomlplay play"


def pack(loaded: Loaded, target: Path) -> None:
    """Write the zip, once it is known to load. Only a zip that was made here is ever replaced."""
    with making(f"'{target}'"):
        if target.exists() and not is_marked_zip(target, _MARK):
            raise Fault(f"'{target}' is already there, and is not a packed game", hint="choose another with --output")
        if target.exists() and target.samefile(loaded.merged.identity.location):
            raise Fault(f"'{target}' is the very game that is being packed", hint="choose another name with --output")
        contents = contents_of(loaded.merged, [name for _, name in loaded.plan.assets])
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pack-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            write_zip({f"{loaded.merged.name}/{path}": item for path, item in contents.items()}, draft, _MARK)
            check_copy(draft, loaded)
            draft.replace(target)
