"""Opens a map, tileset or template, in whichever format it is."""

from tomlplay import Fault
from tomlplay.systems.tilemap.editors.files import Json, MapFiles, reading
from tomlplay.systems.tilemap.tiled.xml import as_json

_TELLING_KEYS = {"maps": "world", "patterns": "world", "layers": "map", "object": "template", "tilewidth": "tileset"}
_HINTS = {
    "map": "name the .tmx or .tmj file that Tiled saves, or the .ldtk file of LDtk",
    "tileset": "name a .tsx or .tsj file",
    "template": "name a .tx or .tj file",
}


def open_document(files: MapFiles, name: str, wanted: str) -> Json:
    root = files.open(name)
    with reading(name):
        document = root if isinstance(root, dict) else as_json(root)
        found = document.get("type") or next((it for key, it in _TELLING_KEYS.items() if key in document), None)
    if found != wanted:
        what = f"a {found} from Tiled, and not" if found in _TELLING_KEYS.values() else "not"
        raise Fault(f"'{name}' is {what} a {wanted}", hint=_HINTS[wanted])
    return document
