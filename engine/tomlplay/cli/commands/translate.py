"""Write or update a game's languages/CODE.toml, with every text that a player can see.

Translations and comments that are in the file already stay. With --mod, the file is that of the last mod.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from tomlplay.base.faults import Fault, printable
from tomlplay.cli.options import add_game_options, language, load

if TYPE_CHECKING:
    from tomlplay.loading.merging.mods import Merged


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)
    parser.add_argument("language", type=language, metavar="CODE", help="the language, such as es, ja or pt-BR")
    parser.add_argument("--into", type=Path, metavar="FOLDER", help="write it as a mod, and leave the game as it is")


def run(options: Namespace) -> int:
    from tomlplay.devtools.translating import start_mod, update_language_file

    loaded = load(options)
    if options.into:
        start_mod(options.into, loaded.merged, options.language)
        loaded = load(Namespace(**vars(options) | {"mod": [*options.mod, options.into.absolute()]}))
    done = update_language_file(loaded, options.language, _folder(loaded.merged))
    counts = [f"{done.texts:,} texts", f"{done.added:,} new", f"{done.untranslated:,} to translate"]
    counts += [f"{done.gone:,} kept that the game no longer has"] * bool(done.gone)
    print(printable(f"{done.path}: {', '.join(counts)}"))
    return 0


def _folder(merged: "Merged") -> Path:
    from tomlplay.base.paths import BUNDLED
    from tomlplay.loading.files.archives import shown_path

    folder = merged.own_folders[-1]
    is_installed = BUNDLED.name == "_bundled" and folder.is_relative_to(BUNDLED)
    if is_installed or shown_path(folder) != folder:
        what = "comes with tomlplay, and an update would replace it" if is_installed else "is in a zip"
        raise Fault(f"'{shown_path(folder)}' {what}", hint="to write the translation as a mod, add --into FOLDER")
    return folder
