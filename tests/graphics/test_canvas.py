import pytest

from tomlplay.graphics.canvas import Canvas, Rect, View


def test_text_lines_come_in_call_order_without_blanks():
    canvas = Canvas((100, 100))
    canvas.text("top\n\nsecond", 0, 0, layer=9, screen=True)
    canvas.begin_scene()
    canvas.text(["third", " "], 0, 0)
    assert canvas.text_lines == ["top", "second", "third"]


def test_a_view_maps_both_ways():
    view = View(Rect(10, 20, 100, 100), corner=(500, 600), zoom=2)
    assert view.to_screen(505, 610) == (20, 40)
    assert view.to_field(20, 40) == (505, 610)


def test_clips_nest_and_end_even_on_an_error():
    canvas = Canvas((100, 100))
    with canvas.clip(0, 0, 50, 50):
        with pytest.raises(KeyError), canvas.clip(40, 30, 50, 5):  # noqa: PT012
            canvas.sprites(0, 0)
            raise KeyError
        canvas.sprites(0, 0)
    canvas.sprites(0, 0)
    assert [item.clip for item in canvas.drawings[0].in_field] == [(40, 30, 10, 5), (0, 0, 50, 50), None]
