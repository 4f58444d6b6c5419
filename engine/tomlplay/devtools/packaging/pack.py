"""Makes one zip of a game."""

import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo, is_zipfile

from tomlplay.base.faults import Fault
from tomlplay.devtools.packaging.contents import check_copy, contents_of, read
from tomlplay.runtime.load import Loaded

_MARK = b"Made by tomlplay pack. Open it with: tomlplay play"


def pack(loaded: Loaded, target: Path) -> None:
    """Write the zip, once it is known to load. Only a zip that was made here is ever replaced."""
    try:
        if target.exists() and not _is_ours(target):
            raise Fault(f"'{target}' is already there, and is not a packed game", hint="choose another with --output")
        if target.exists() and target.samefile(loaded.merged.identity.location):
            raise Fault(f"'{target}' is the very game that is being packed", hint="choose another name with --output")
        contents = contents_of(loaded.merged, [name for _, name in loaded.plan.assets])
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".pack-", dir=target.parent) as scratch:
            draft = Path(scratch, target.name)
            with ZipFile(draft, "w") as zipped:
                zipped.comment = _MARK
                for path, item in sorted(contents.items()):
                    member = ZipInfo(f"{loaded.merged.name}/{path}")  # undated, so the same game gives the same bytes
                    member.external_attr = 0o644 << 16
                    zipped.writestr(member, read(item), ZIP_DEFLATED)
            check_copy(draft, loaded)
            draft.replace(target)
    except OSError as error:
        raise Fault(f"cannot make '{target}': {error.strerror}: {error.filename}") from None
    except UnicodeError:
        raise Fault(f"cannot make '{target}': a file in the game's folder has a name that is not UTF-8") from None


def _is_ours(path: Path) -> bool:
    if not path.is_file() or not is_zipfile(path):
        return False
    with ZipFile(path) as zipped:
        return zipped.comment == _MARK
