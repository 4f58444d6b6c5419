"""What the bundled files in data/ define, for the hint that a game needs to include one."""

import tomli

from tomlplay.base.paths import BUNDLED


def include_hint(table: str, name: str) -> str:
    """For a name that is missing from a top-level table, such as "scenes". It is "" if no file has it."""
    files = {path.name: tomli.loads(path.read_text("utf-8")) for path in sorted((BUNDLED / "data").glob("*.toml"))}
    having = {file: tree.get("include", []) for file, tree in files.items() if name in tree.get(table, ())}
    # The others adapt what they include.
    origins = (file for file, included in having.items() if having.keys().isdisjoint(included))
    return next((f'it comes with "{file}": add that to `include`, at the top of the game' for file in origins), "")
