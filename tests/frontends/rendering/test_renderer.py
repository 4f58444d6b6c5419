import gc
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tomlplay.base.faults import Fault
from tomlplay.drawing import Cut
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.graphics import fonts
from tomlplay.graphics.canvas import Canvas, Cells, Rect, View

RED, GREEN, BLUE, WHITE, BLACK = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255), (0, 0, 0)


def packed(color):
    return int.from_bytes(bytes([*color, 255]))


def colors(picture):
    return {color for _, color in picture.getcolors(1 << 20)}


@pytest.fixture
def canvas():
    return Canvas((100, 100))


@pytest.fixture
def render(offscreen, assets):
    """Draws a canvas. sheet.png has four squares of 8 pixels: red and green above, blue and white below."""
    Image.fromarray(np.uint8([[RED, GREEN], [BLUE, WHITE]]).repeat(8, 0).repeat(8, 1)).save(assets / "sheet.png")
    offscreen.renderer.reload(list(assets.iterdir()))
    return offscreen.render


@pytest.mark.parametrize("scale", [1, 2, 0.5])
def test_a_box_covers_just_its_pixels(render, canvas, scale):
    canvas.sprites(30, 20, 20, 12, color=packed(RED))
    picture = render(canvas, scale)
    assert picture.getbbox() == tuple(side * scale for side in (20, 14, 40, 26))
    assert colors(picture) == {BLACK, RED}


@pytest.mark.parametrize(
    ("looks", "corners"),
    [({}, [RED, GREEN, BLUE]), ({"flip_x": True}, [GREEN, RED, WHITE]), ({"flip_y": True}, [BLUE, WHITE, RED]),
     ({"angle": 90}, [BLUE, RED, WHITE]), ({"color": packed(RED)}, [RED, BLACK, BLACK])],
)  # fmt: skip
def test_an_image_turns_flips_and_tints(render, canvas, looks, corners):
    canvas.sprites(50, 50, image="sheet.png", **looks)
    picture = render(canvas)
    assert [picture.getpixel(point) for point in ((45, 45), (55, 45), (45, 55))] == corners


@pytest.mark.parametrize(("flip_x", "flip_y"), [(False, False), (True, False), (False, True), (True, True)])
def test_a_wedge_is_half_of_its_box(render, canvas, flip_x, flip_y):
    canvas.sprites(50, 50, 40, 20, wedge=True, flip_x=flip_x, flip_y=flip_y, color=packed(RED))
    filled = np.array(render(canvas))[:: -1 if flip_y else 1, :: -1 if flip_x else 1, 0] > 0
    y, x = np.mgrid[:100, :100] + 0.5
    assert np.array_equal(filled, (x < 70) & (y < 60) & (x + 2 * y > 150))


@pytest.mark.parametrize("size", [2.3, 8, 13.7, 90])
@pytest.mark.parametrize(("frame", "color"), [(0, RED), (1, GREEN), (2.9, BLUE), (7, WHITE), (-1, WHITE)])
def test_frames_never_bleed(render, canvas, size, frame, color):
    canvas.sprites(50.3, 50.6, size, size, image="sheet.png", columns=2, rows=2, frame=frame)
    assert colors(render(canvas)) == {BLACK, color}


def test_one_call_mixes_shapes_images_and_cuts(render, canvas, assets):
    Image.new("RGB", (1000, 1000), BLUE).save(assets / "big.png")
    x, cuts = np.arange(5) * 20.0 + 10, np.array([1, 2, 1, 1, 1.0])
    image, names = np.int32([0, 1, 2, 1, 0]), ["", "sheet.png", "big.png"]
    canvas.sprites(x, 10, 16, 16, image=image, names=names, columns=cuts, rows=cuts, frame=1, circle=x > 80)
    picture = render(canvas)
    assert [picture.getpixel((int(left) - 7, 3)) for left in x] == [WHITE, GREEN, BLUE, RED, BLACK]
    assert picture.getpixel((90, 10)) == WHITE


def test_only_smooth_images_blend_their_pixels(render):
    counts = []
    for smooth in (False, True):
        canvas = Canvas((100, 100))
        canvas.sprites(50, 50, 100, 100, image="sheet.png", smooth=smooth)
        counts.append(len(colors(render(canvas))))
    assert counts[0] == 4 < counts[1]


def test_clear_texels_lend_no_colour_and_fine_detail_averages_out(render, canvas, assets):
    stripes = np.uint8([[(255, 0, 0, 255)] + [(0, 255, 0, 0)] * 3] * 128)
    Image.fromarray(np.tile(stripes, (1, 32, 1))).save(assets / "stripes.png")
    canvas.sprites(50, 50, 15, 15, image="stripes.png")
    assert colors(render(canvas)) == {BLACK, (64, 0, 0)}


def test_a_repeated_image_tiles_from_the_top_left(render, canvas):
    canvas.sprites(50, 50, 100, 100, image="sheet.png", repeat=True)
    pixels = np.asarray(render(canvas))
    assert tuple(pixels[0, 0]) == RED and tuple(pixels[0, 8]) == GREEN
    assert (pixels[16:, 16:] == pixels[:-16, :-16]).all()


@pytest.mark.parametrize(
    ("looks", "area"),
    [({"circle": True}, np.pi * 30 * 20), ({"outline": 2}, 2400 - 56 * 36), ({"angle": 33}, 2400),
     ({"radius": 10}, 2400 - (4 - np.pi) * 100), ({"opacity": 0.5}, 1200), ({"scale": 0.5}, 600), ({"scale": 0}, 0)],
)  # fmt: skip
def test_shapes_have_their_true_area(render, canvas, looks, area):
    canvas.sprites(50, 50, 60, 40, **looks)
    assert np.asarray(render(canvas)).sum() / 765 == pytest.approx(area, rel=0.01)


def test_lines_join_their_ends_and_thin_ones_fade(render, canvas):
    canvas.lines(10, np.array([10.0, 80]), 70, np.array([55.0, 80]), width=np.array([4, 0.5]))
    picture = render(canvas)
    assert picture.getpixel((14, 13)) == picture.getpixel((66, 52)) == WHITE
    assert np.asarray(picture)[70:].sum() / 765 == pytest.approx(30, rel=0.02)


def test_panels_are_translucent_and_light_adds(render, canvas):
    canvas.background = packed(RED)
    canvas.panel(0, 0, 50, 50, color=0x00000080, radius=10, border=2, border_color=packed(BLUE))
    canvas.sprites(80, 80, 10, 10, color=packed(GREEN), additive=True)
    picture = render(canvas)
    assert [picture.getpixel(at) for at in ((0, 0), (25, 1), (25, 25), (80, 80))] == [
        RED,
        BLUE,
        (127, 0, 0),
        (255, 255, 0),
    ]


def test_sprites_are_drawn_between_ticks_unless_frozen(render):
    canvas = Canvas((100, 100), blend=0.25)
    canvas.sprites(np.array([50.0]), 10, 2, 2, moved_x=np.array([40.0]))
    canvas.blend = 1
    canvas.sprites(90, 10, 2, 2, moved_x=40)
    assert render(canvas).getbbox() == (19, 9, 91, 11)


def test_views_and_clips(render, canvas):
    canvas.begin_scene(View(Rect(20, 20, 60, 60), corner=(1000, 2000), zoom=2))
    canvas.sprites(1000, 2000, 20, 20)
    assert render(canvas).getbbox() == (20, 20, 40, 40)
    with canvas.clip(85, 85, 5, 10):
        canvas.sprites(50, 50, 100, 100, screen=True)
    assert render(canvas).crop((40, 40, 100, 100)).getbbox() == (45, 45, 50, 55)


def test_the_screen_covers_the_field_and_a_later_scene_covers_both(render, canvas):
    canvas.sprites(50, 50, 50, 50, color=packed(GREEN), screen=True, layer=-5)
    canvas.sprites(50, 50, 100, 100, color=packed(RED), layer=5)
    canvas.begin_scene()
    canvas.sprites(50, 50, 10, 10, color=packed(BLUE), layer=-9)
    picture = render(canvas)
    assert [picture.getpixel((x, 50)) for x in (10, 30, 50)] == [RED, GREEN, BLUE]


@settings(max_examples=60)
@given(st.integers(0, 1 << 30))
def test_the_order_is_that_of_a_plain_painter(offscreen, seed):
    rng, canvas, boxes = np.random.default_rng(seed), Canvas((40, 40)), []
    for call in range(rng.integers(1, 6)):
        count, spread = rng.choice([1, 20, 900]), rng.choice([40, 200])
        x, y = rng.integers(0, spread, (2, count))
        color = rng.integers(0, 1 << 32, count, np.uint32) | 255
        layer = [np.full(count, 1.0), rng.integers(0, 3, count), rng.random(count) * 3][rng.integers(3)]
        order = rng.permutation(count)[: count // 2 + 1] if rng.random() < 0.5 else None
        keep = (seed, call) if count < 900 and rng.random() < 0.3 else None
        canvas.sprites(x, y, 10, 10, color=color, layer=layer, order=order, keep=keep)
        boxes += [(layer[row], x[row], y[row], color[row]) for row in (range(count) if order is None else order)]
    expected = Image.new("RGB", (40, 40))
    for _, x, y, color in sorted(boxes, key=lambda box: box[0]):
        expected.paste(tuple(int(color).to_bytes(4)[:3]), (x - 5, y - 5, x + 5, y + 5))
    assert offscreen.render(canvas).tobytes() == expected.tobytes()


def test_kept_sprites_are_read_once_and_follow_the_offset(render):
    x = np.arange(20_000) * 1000.0 + 50
    for key, offset, left in (("map", 0, 45), ("map", -15_000_010, 35), ("new", 0, 65)):
        canvas = Canvas((100, 100))
        canvas.sprites(x, 50, 10, 10, keep=key, offset=(offset, 0))
        assert render(canvas).getbbox()[0] == pytest.approx(left, abs=1)
        x += 10


@pytest.mark.parametrize("image", ["", "sheet.png"])
def test_tiles_leave_no_seams_under_any_camera(render, image):
    rng, (x, y) = np.random.default_rng(3), np.indices((30, 30)).reshape(2, -1) * 8.0 + 3000
    for _ in range(100):
        canvas = Canvas((100, 100))
        canvas.view = View(canvas.view.area, tuple(3010 + rng.random(2) * 20), rng.uniform(0.6, 3))
        canvas.sprites(x, y, 8, 8, image=image, columns=2, rows=2, frame=3, keep=("tiles", image))
        assert colors(render(canvas)) == {WHITE}


def test_nothing_and_absurd_values_draw_nothing(render, canvas):
    canvas.sprites(np.array([]), np.array([]), 5, 5)
    canvas.sprites(np.array([1e300, -1e300, np.nan]), 5, image="sheet.png")
    canvas.sprites(np.array([1.0, 2]), 5, 5, 5, order=np.array([], int))
    canvas.text("", 0, 0)
    canvas.text("far", 1e300, 0)
    canvas.text("none", 0, 0, size=0)
    assert render(canvas).getbbox() is None


def test_the_atlas_grows_and_keeps_what_it_had(render, canvas, assets):
    for index in range(12):
        Image.new("RGB", (400, 400), (index, 9, 9)).save(assets / f"{index}.png")
        canvas.sprites(index * 8 + 4, 4, 8, 8, image=f"{index}.png")
    picture = render(canvas)
    assert [picture.getpixel((index * 8 + 4, 4)) for index in range(12)] == [(index, 9, 9) for index in range(12)]


@pytest.mark.parametrize("font", fonts.FONTS)
@pytest.mark.parametrize("scale", [1, 2.5, 16])
def test_text_lies_where_it_was_measured(render, font, scale):
    canvas = Canvas((200, 40))
    canvas.text("HЖΩÉ text H", 190, 20, font=font, align="right", valign="center")
    left, top, right, bottom = (side / scale for side in render(canvas, scale).getbbox())
    assert 0 <= left - (190 - fonts.text_width("HЖΩÉ text H", font)) + 0.6 < 3 and 187 <= right <= 191
    assert top >= 7 and bottom <= 33


def test_enlarged_text_stays_sharp(render, canvas):
    canvas.text("H", 10, 10, font="bold", size=20)
    row = np.asarray(render(canvas, 6))[110, :, 0]
    assert (row == 255).sum() > 20 and ((row > 0) & (row < 255)).sum() <= 4


def test_text_has_its_outline_and_shadow(render, canvas):
    canvas.text("H", 10, 10, size=60, color=packed(RED), outline=2, outline_color=packed(GREEN), shadow=packed(BLUE))
    assert colors(render(canvas)) > {RED, GREEN, BLUE}


def test_texts_of_one_style_look_as_they_do_apart(render):
    def picture(layer_step):
        canvas = Canvas((100, 100))
        for number, color in enumerate((RED, GREEN, BLUE, WHITE)):
            looks = {"color": packed(color), "opacity": 1 - number / 5, "layer": number * layer_step}
            canvas.text(f"{number}\n \nab", 10.3 + 7 * number, 9 * number, outline=2, shadow=packed(BLUE), **looks)
        return np.asarray(render(canvas))

    assert picture(0).any() and np.array_equal(picture(0), picture(1))


def test_reloading_shows_the_new_image_and_leaves_nothing_behind(render, offscreen, assets):
    from pyglet import gl

    def live_objects():
        gc.collect()
        return [sum(map(exists, range(1, 3000))) for exists in (gl.glIsTexture, gl.glIsBuffer, gl.glIsVertexArray)]

    counts = []
    for round_ in range(60):
        Image.new("RGB", (10 + round_, 10), (round_, 0, 0)).save(assets / "live.png")
        offscreen.renderer.reload([assets / "live.png"])
        canvas = Canvas((100, 100))
        canvas.sprites(50, 50, image="live.png", keep="kept")
        canvas.text(str(round_), 0, 0)
        assert render(canvas).getpixel((50, 50)) == (round_, 0, 0)
        if round_ in {1, 59}:
            counts.append(live_objects())
    assert all(late <= early for early, late in zip(*counts, strict=True))  # earlier tests may leave garbage


def test_a_damaged_image_is_a_fault(render, canvas, assets):
    (assets / "bad.png").write_text("not a picture")
    canvas.sprites(50, 50, image="bad.png")
    with pytest.raises(Fault, match=r"'bad\.png' is not an image"):
        render(canvas)


def test_several_can_be_open_and_close_in_any_order(render, canvas, assets):
    canvas.sprites(50, 50, image="sheet.png")
    with Offscreen(assets.joinpath) as other:
        first = other.render(canvas)
    assert render(canvas).tobytes() == first.tobytes() and len(colors(first)) == 5


def test_a_sheet_may_have_a_margin_and_spacing(render, canvas, assets):
    sheet = Image.new("RGB", (25, 14), "white")
    sheet.paste((255, 0, 0), (2, 2, 12, 12))
    sheet.paste((0, 0, 255), (13, 2, 23, 12))
    sheet.save(assets / "gaps.png")
    canvas.sprites(50, 50, 100, 100, image="gaps.png", columns=2, frame=1, cells=Cells(10, 10, 2, 2, 1))
    assert render(canvas).crop((0, 0, 100, 100)).getcolors() == [(10_000, (0, 0, 255))]


@pytest.mark.parametrize(("whitened", "shade"), [(False, 0), (True, 64)])
def test_a_picture_may_come_as_bytes_and_be_whitened(render, canvas, whitened, shade):
    Image.new("RGBA", (4, 4), (255, 0, 0, 128)).save(file := io.BytesIO(), "PNG")
    canvas.sprites(50, 50, 4, 4, image=Cut("stored", Cells(4, 4, whitened=whitened), data=file.getvalue()))
    assert colors(render(canvas)) == {(128, shade, shade), BLACK}


def test_a_colour_may_stand_for_transparent(render, canvas):
    canvas.sprites(50, 50, 16, 8, image="sheet.png", cells=Cells(16, 8, top=8, clear=WHITE))
    assert colors(render(canvas)) == {BLUE, BLACK}
