import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from tomlplay.base.faults import Fault
from tomlplay.base.limits import Limits
from tomlplay.frontends.desktop.offscreen import Offscreen
from tomlplay.graphics.canvas import Canvas

COLORS = [(255, 0, 0), (0, 255, 0), (0, 0, 255)]


def cut_in(*columns, image="a.png"):
    canvas = Canvas((10, 10))
    canvas.sprites(5, 5, image=image, columns=np.array(columns))
    return canvas


def test_each_way_of_cutting_a_picture_counts_until_a_reload(headless_gl, tmp_path):
    for name in ("a.png", "b.png"):
        Image.new("RGB", (100, 100), "red").save(tmp_path / name)
    with Offscreen(tmp_path.joinpath, Limits(asset_bytes=100_000)) as screen:
        screen.render(cut_in(1, 2))
        with pytest.raises(Fault, match="123,200 bytes of decoded"):
            screen.render(cut_in(4))
        screen.renderer.reload()
        assert screen.render(cut_in(1, 2, image="b.png")).getpixel((5, 5)) == (255, 0, 0)


def test_a_tall_sheet_is_copied_whole(offscreen, assets):
    Image.fromarray(np.uint8(COLORS)[:, None].repeat(300, 0).repeat(1000, 1)).save(assets / "tall.png")
    for frame, color in enumerate(COLORS):
        canvas = Canvas((500, 300))
        canvas.sprites(250, 150, image="tall.png", columns=2, rows=3, frame=2 * frame + 1)
        assert offscreen.render(canvas).getcolors() == [(500 * 300, color)]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce the cap")
def test_as_many_of_the_largest_pictures_as_the_limit_allows_fit_in_3_gb(headless_gl, tmp_path):
    import resource

    side, game = Limits().image_side, "game.size = [40, 10]\nprefabs.a.sprite.size = 10\n"
    Image.new("RGBA", (side, side), "red").save(tmp_path / "big.png", compress_level=1)
    for number in range(Limits().asset_bytes // (4 * side * side)):
        shutil.copy(tmp_path / "big.png", tmp_path / f"{number}.png")
        values = f"position = [{5 + 10 * number}, 5], sprite.image = '{number}.png'"
        game += f"scenes.play.spawn.a{number} = {{ prefab = 'a', {values} }}\n"
    (tmp_path / "game.toml").write_text(game)
    subprocess.run(
        [sys.executable, "-m", "tomlplay", "run", tmp_path, "--ticks", "0", "--screenshot", tmp_path / "shot.png"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (3 << 30, 3 << 30)),
        check=True,
    )
    with Image.open(tmp_path / "shot.png") as shot:
        assert shot.getcolors() == [(400, (255, 0, 0))]
