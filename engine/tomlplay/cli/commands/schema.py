"""Print the JSON Schema of game and mod files, for an editor.

With a GAME, the keys that its plugins add are included.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from tomlplay.cli.options import add_game_options, consent_of, limits_of
from tomlplay.core.faults import Fault


def configure(parser: ArgumentParser) -> None:
    add_game_options(parser, optional=True)
    parser.add_argument("--reference", action="store_true", help="give the reference manual, in Markdown, instead")
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="the file to write (default: print it)")


def run(options: Namespace) -> int:
    from tomlplay.loading.merging.mods import read_tree
    from tomlplay.runtime.plugins.finding import build_app
    from tomlplay.tools.reference.page import reference
    from tomlplay.tools.reference.schema import schema_json

    merged = None if options.game is None else read_tree(options.game, options.mod, options.set, limits_of(options))
    app, _ = build_app(merged, consent=consent_of(options))
    text = reference(app) if options.reference else schema_json(app)
    if options.output is None:
        print(text, end="")
    elif options.output.suffix.lower() in (".toml", ".py"):
        raise Fault(
            f"'{options.output}' looks like a file of a game, so it is left alone", hint="end it in .json or .md"
        )
    else:
        try:
            options.output.write_text(text, "utf-8")
        except OSError as error:
            raise Fault(f"cannot write '{options.output}': {error.strerror}") from None
    return 0
