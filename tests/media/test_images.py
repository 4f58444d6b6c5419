import random
import struct

import pytest
from PIL import Image, ImageOps

from support.atlases import encoded
from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.media.images import AssetBudget, image_size, load_frames, load_image, read_header


@pytest.fixture
def budget():
    return AssetBudget(Limits())


@pytest.mark.parametrize(("mode", "grey"), [("L", 128), ("LA", (128, 255)), ("RGB", (128,) * 3), ("I;16", 128 * 256)])
def test_any_kind_of_png_becomes_rgba(tmp_path, budget, mode, grey):
    Image.new(mode, (3, 2), grey).save(tmp_path / "é.png")
    assert image_size(tmp_path / "é.png", budget) == (3, 2)
    assert load_image(tmp_path / "é.png", budget).getpixel((0, 0)) == (128, 128, 128, 255)


def test_a_photo_stands_as_its_camera_held_it(tmp_path, budget):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (30, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert image_size(tmp_path / "a.jpg", budget) == load_image(tmp_path / "a.jpg", budget).size == (20, 30)


def animated(kind, **options):
    first, *rest = (Image.new("RGBA", (3, 2), color) for color in ("red", "#00000000", "blue"))
    return encoded(first, kind, save_all=True, append_images=rest, lossless=True, **options)


def shown(path, budget):
    frames = read_header(path, budget).frames
    return frames and list(frames.milliseconds), [each.getpixel((2, 1))[2:] for each in load_frames(path, budget)]


@pytest.mark.parametrize("kind", ["PNG", "WEBP"])
def test_animations_have_their_frames_and_timings(tmp_path, budget, kind):
    (tmp_path / "a").write_bytes(animated(kind, duration=[250, 5, 40]))
    assert shown(tmp_path / "a", budget) == ([250, 100, 40], [(0, 255), (0, 0), (255, 255)])


def test_an_animated_png_s_still_picture_shows_only_if_the_animation_is_cut_short(tmp_path, budget):
    (tmp_path / "a").write_bytes(whole := animated("PNG", duration=50, default_image=True))
    assert shown(tmp_path / "a", budget) == ([50, 50], [(0, 0), (255, 255)])
    (tmp_path / "a").write_bytes(whole[:-20])
    assert shown(tmp_path / "a", budget) == (None, [(0, 255)])


def test_a_sound_file_of_another_kind_is_not_called_damaged(tmp_path, budget):
    Image.new("RGB", (3, 2)).save(tmp_path / "a.tga")
    with pytest.raises(Fault, match="not an image of a kind that a game can show"):
        image_size(tmp_path / "a.tga", budget)


def test_limits_count_each_file_once(tmp_path):
    budget = AssetBudget(Limits(image_side=10, asset_bytes=500))
    for name, size in (("a.png", (10, 10)), ("b.png", (10, 10)), ("wide.png", (11, 1))):
        Image.new("RGB", size).save(tmp_path / name)
    image_size(tmp_path / "a.png", budget)
    load_image(tmp_path / "a.png", budget)
    with pytest.raises(Fault, match="800 bytes of decoded"):
        image_size(tmp_path / "b.png", budget)
    with pytest.raises(Fault, match="11 pixels along a side"):
        image_size(tmp_path / "wide.png", budget)


@pytest.mark.parametrize("suffix", ["png", "jpg", "gif", "bmp", "webp"])
def test_a_damaged_file_gives_an_image_or_a_fault(tmp_path, suffix):
    path, chance, faults = tmp_path / f"a.{suffix}", random.Random(1), []
    Image.radial_gradient("L").resize((20, 20)).convert("RGB").save(path)
    whole = path.read_bytes()
    for _ in range(150):
        damaged = bytearray(whole[: chance.choice([len(whole), chance.randrange(1, len(whole))])])
        damaged[chance.randrange(min(len(damaged), 80))] = chance.randrange(256)
        path.write_bytes(damaged)
        try:
            assert load_image(path, AssetBudget(Limits(image_side=500))).mode == "RGBA"
        except Fault as fault:
            faults.append(fault.message)
    assert faults and all(path.name in message for message in faults)


def test_a_photo_that_holds_a_second_picture_stands_upright_too(tmp_path, budget):
    exif, photo = Image.Exif(), Image.new("RGB", (30, 20))
    exif[0x0112] = 6
    photo.save(tmp_path / "a.jpg", "MPO", exif=exif, save_all=True, append_images=[photo])
    assert image_size(tmp_path / "a.jpg", budget) == load_image(tmp_path / "a.jpg", budget).size == (20, 30)


TURNED, TEXT = (0x0112, 3, 1, b"\6"), (2, 3, b"72")


@pytest.mark.parametrize(
    ("tags", "size"),
    [([TURNED, (0x011B, *TEXT)], (20, 30)), ([(0x0112, *TEXT)], (30, 20)), ([(0x0112, 3, 1, b"\x09")], (30, 20))],
    ids=["resolution as text", "orientation as text", "unknown orientation"],
)
def test_a_camera_s_odd_notes_do_no_harm(tmp_path, budget, tags, size):
    entries = b"".join(struct.pack("<HHI4s", *tag) for tag in tags)
    exif = b"Exif\0\0II*\0" + struct.pack("<IH", 8, len(tags)) + entries + bytes(4)
    Image.new("RGB", (30, 20)).save(tmp_path / "a.jpg", exif=exif)
    assert image_size(tmp_path / "a.jpg", budget) == load_image(tmp_path / "a.jpg", budget).size == size


@pytest.mark.parametrize("orientation", range(1, 9))
def test_each_orientation_of_a_photo(tmp_path, budget, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.linear_gradient("L").rotate(30).resize((24, 16)).save(tmp_path / "a.jpg", exif=exif)
    with Image.open(tmp_path / "a.jpg") as photo:
        upright = ImageOps.exif_transpose(photo).convert("RGBA")
    assert load_image(tmp_path / "a.jpg", budget).tobytes() == upright.tobytes()
    assert image_size(tmp_path / "a.jpg", budget) == upright.size


@pytest.mark.parametrize(
    ("kind", "mode", "options"),
    [
        *(("JPEG", "CMYK", {}), ("JPEG", "RGB", {"progressive": True}), ("BMP", "P", {}), ("BMP", "RGBA", {})),
        *(("WEBP", "RGB", {}), ("WEBP", "RGB", {"lossless": True}), ("WEBP", "RGBA", {"exif": b"odd"})),
    ],
)
def test_the_kind_of_a_file_goes_by_its_bytes_and_more_may_follow_them(tmp_path, budget, kind, mode, options):
    (path := tmp_path / "a.png").write_bytes(
        encoded(Image.new("RGB", (7, 3), "red").convert(mode), kind, **options) + b"+"
    )
    assert image_size(path, budget) == (7, 3)
    assert load_image(path, budget).getpixel((6, 2)) == pytest.approx((255, 0, 0, 255), abs=3)


def test_a_photo_that_lacks_only_its_end_marker(tmp_path, budget):
    (tmp_path / "a.jpg").write_bytes(encoded(Image.new("RGB", (7, 3), "red"), "JPEG")[:-2])
    assert load_image(tmp_path / "a.jpg", budget).getpixel((6, 2)) == pytest.approx((255, 0, 0, 255), abs=3)


def test_a_bitmap_with_the_oldest_header(tmp_path, budget):
    (tmp_path / "a.bmp").write_bytes(struct.pack("<2sI4xIIHHHH", b"BM", 34, 26, 12, 1, 2, 1, 24) + b"\3\2\1\0" * 2)
    assert load_image(tmp_path / "a.bmp", budget).getcolors() == [(2, (1, 2, 3, 255))]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (encoded(Image.new("RGB", (1, 1)), "TIFF"), "is a TIFF file"),
        (b"<?xml version='1.0'?>\n<svg/>", "is an SVG file"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
    ],
    ids=["TIFF", "SVG", "LFS"],
)
def test_a_picture_of_another_kind_is_refused_by_its_name(tmp_path, budget, data, message):
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(Fault, match=message):
        image_size(tmp_path / "a.png", budget)
