"""Small Tiled maps of 16-pixel cells, with a sheet from tile 1, a tall picture at 11 and a wide one at 15."""

import io

from PIL import Image

from tomlplay.testing import play


def png(width, height, color="white"):
    picture = io.BytesIO()
    Image.new("RGB", (width, height), color).save(picture, "PNG")
    return picture.getvalue()


def tmx(layers, *, size=(4, 4), keys="", tiles="", pictures="", picture_keys=""):
    """`tiles` goes in the sheet, and `pictures` in the tall tile."""
    return f"""<map orientation="orthogonal" width="{size[0]}" height="{size[1]}" tilewidth="16" tileheight="16" {keys}>
<tileset firstgid="1" name="sheet" tilewidth="16" tileheight="16"><image source="sheet.png"/>{tiles}</tileset>
<tileset firstgid="11" name="pictures" tilewidth="32" tileheight="48" {picture_keys}>
 <tile id="0"><image source="tall.png"/>{pictures}</tile><tile id="4"><image source="wide.png"/></tile>
</tileset>{layers}</map>"""


def layer(cells, *, size=(4, 4), keys="", inner=""):
    """`cells` has the gids, by column and row."""
    gids = ",".join(str(cells.get((x, y), 0)) for y in range(size[1]) for x in range(size[0]))
    return f'<layer width="{size[0]}" height="{size[1]}" {keys}>{inner}<data encoding="csv">{gids}</data></layer>'


def properties(**values):
    return "<properties>" + "".join(f'<property name="{k}" value="{v}"/>' for k, v in values.items()) + "</properties>"


def project(text, game="", more=""):
    files = {"a.tmx": text, "sheet.png": png(32, 32), "tall.png": png(16, 48), "wide.png": png(32, 16)}
    return {"game": f'{game}\n[scenes.play.tilemap]\nfile = "a.tmx"\n{more}', "files": files}


def played(*arguments, **options):
    return play(**project(*arguments, **options))


def shown(game, *keys):
    """What is drawn, bottom first: each sprite's picture and centre, and other values."""
    found = []
    for call in game.canvas().drawings[-1].in_field:
        for row in range(getattr(call.values["x"], "size", 1)):
            values = {
                key: value[row].item() if getattr(value, "ndim", 0) else value for key, value in call.values.items()
            }
            name = call.names[values["image"]]
            center = (round(values[axis] + shift, 6) for axis, shift in zip("xy", call.offset, strict=True))
            found.append((values["layer"], (getattr(name, "image", name), *center, *map(values.get, keys))))
    return [sprite for _, sprite in sorted(found, key=lambda each: each[0])]
