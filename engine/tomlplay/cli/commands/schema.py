"""Print the JSON Schema of game and mod files, for an editor.

With a GAME, the keys that its plugins add are included.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tomlplay.cli.options import add_game_options, consent_of, limits_of


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser, optional=True)
    parser.add_argument("--reference", action="store_true", help="give the reference manual, in Markdown, instead")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the file to write (default: print it)")


def run(options: Namespace) -> int:
    from tomlplay.devtools.reference.page import reference
    from tomlplay.devtools.reference.schema import schema_json
    from tomlplay.loading.merging.mods import read_tree
    from tomlplay.persistence.outputs import REFERENCE, SCHEMA, write_output
    from tomlplay.runtime.plugins.finding import build_app

    merged = None if options.game is None else read_tree(options.game, options.mod, options.set, limits_of(options))
    app, _ = build_app(merged, consent=consent_of(options))
    text = reference(app) if options.reference else schema_json(app)
    if options.output is None:
        print(text, end="")
    else:
        write_output(options.output, text.encode(), REFERENCE if options.reference else SCHEMA)
    return 0
