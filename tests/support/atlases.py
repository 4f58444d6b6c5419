"""Packs pictures as the atlas tools do: trimmed, every other one rotated, and with no gap between them."""

import io
import json
from xml.sax.saxutils import quoteattr

from PIL import Image


def encoded(image, kind="PNG", **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def packed(pictures, form="hash", *, picture="sheet.png", times=(), **meta):
    """The atlas's text and the bytes of its picture. `form` is "hash", "array", "phaser" or "xml"."""
    page = Image.new("RGBA", [sum(max(each.size) for each in pictures.values())] * 2, "magenta")
    frames, lines, left = {}, [], 0
    for number, (name, whole) in enumerate(pictures.items()):
        x, y, right, bottom = whole.getbbox()
        part, rotated = whole.crop((x, y, right, bottom)), bool(number % 2)
        frames[name] = {
            "frame": {"x": left, "y": 0, "w": part.width, "h": part.height},
            "rotated": rotated,
            "spriteSourceSize": {"x": x, "y": y, "w": part.width, "h": part.height},
            "sourceSize": {"w": whole.width, "h": whole.height},
        } | ({"duration": times[number]} if times else {})
        page.paste(part := part.rotate(-90, expand=True) if rotated else part, (left, 0))
        lines.append(
            f'<SubTexture name={quoteattr(name)} x="{left}" y="0" width="{part.width}" height="{part.height}"'
            f' frameX="{-x}" frameY="{-y}" frameWidth="{whole.width}" frameHeight="{whole.height}"'
            f' rotated="{str(rotated).lower()}"/>'
        )
        left += part.width
    listed = [{"filename": name, **frame} for name, frame in frames.items()]
    if form == "xml":
        text = f"<TextureAtlas imagePath={quoteattr(picture)}>{''.join(lines)}</TextureAtlas>"
    elif form == "phaser":
        text = json.dumps({"textures": [{"image": picture, "frames": listed}]})
    else:
        text = json.dumps(
            {"frames": frames if form == "hash" else listed, "meta": {"image": picture, **meta}}, indent=1
        )
    return text, encoded(page)


def atlas_files(*names, **options):
    """sheet.json and sheet.png. Frame n is n + 1 pixels wide."""
    pictures = {name: Image.new("RGBA", (number + 1, 4), "red") for number, name in enumerate(names)}
    return dict(zip(("sheet.json", "sheet.png"), packed(pictures, **options), strict=True))
