"""Takes the frames of an atlas out of its pictures."""

from PIL import Image, ImageChops, ImageDraw

from tomlplay.media.atlases import Region


def unpacked(picture: Image.Image, region: Region) -> Image.Image:
    """A frame as it was before packing: upright, and with what was trimmed away. Alpha is premultiplied."""
    part = picture.crop((region.left, region.top, region.left + region.width, region.top + region.height))
    if region.mesh and part.width and part.height:
        inside = Image.new("L", part.size)
        for triangle in region.mesh:
            ImageDraw.Draw(inside).polygon([(x - region.left, y - region.top) for x, y in triangle], fill=255)
        part = ImageChops.multiply(part, Image.merge(part.mode, [inside] * 4))
    frame = Image.new(picture.mode, region.size)
    frame.paste(part.transpose(Image.Transpose.ROTATE_90) if region.rotated else part, region.offset)
    return frame
