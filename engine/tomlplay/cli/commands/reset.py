"""Reset your scores, stored vars and saves of a game.

With --mod or --set, it resets those of the game with just these changes. Nothing is deleted: the files move to a
folder whose name is printed, and moving them back undoes the reset.
"""

from argparse import ArgumentParser, Namespace

from tomlplay.base.faults import printable
from tomlplay.cli.options import add_game_options, limits_of, show_notices


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser)


def run(options: Namespace) -> int:
    from tomlplay.loading.merging.mods import read_tree
    from tomlplay.persistence.records import has_records, key_of, records_folder, reset_records
    from tomlplay.userdata import PlayerSettings

    merged, settings = read_tree(options.game, options.mod, options.set, limits_of(options)), PlayerSettings()
    folder = records_folder(merged, key_of(merged, settings))
    show_notices(settings.notices)
    game = merged.name + " with these changes" * bool(options.mod or options.set)
    if has_records(folder):
        print(printable(f"The scores and saves of {game} are reset. The old ones are in {reset_records(folder)}"))
    else:
        print(printable(f"There are no scores or saves of {game} to reset."))
    return 0
