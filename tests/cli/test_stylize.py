import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image

from stylekit import Stylizer, catalog
from stylekit.media.pictures import find_pictures, read_picture
from tests.media.video_tools import make


@pytest.fixture
def photo(cli, cat):
    Image.fromarray(cat[:90, :120]).save("cat.png")
    return Path("cat.png")


def test_the_result_is_the_apis_and_is_named_after_the_style(cli, photo):
    assert cli("stylize", photo) == (0, "cat-starry-night.png\n", "")
    assert np.array_equal(Image.open("cat-starry-night.png"), Stylizer()(Image.open(photo)))


def test_every_look_option_reaches_the_api(cli, photo, examples):
    style = ["mosaic:2", str(examples / "coffee.jpg")]
    look = {"strength": 0.8, "stroke_size": 1.5, "mask": examples / "rocket.jpg", "size": 100}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in look.items()]
    ran = cli("stylize", photo, "-s", style[0], "-s", style[1], "--native", "--keep-color", *flags)
    wanted = Stylizer(style, native=True, keep_color=True, **look)(Image.open(photo))
    assert np.array_equal(Image.open("cat-mosaic+coffee.png"), wanted), ran


def test_a_rerun_skips_what_is_done_but_not_other_settings(cli, photo):
    cli("stylize", ".", "--native")
    assert cli("stylize", ".", "--native") == (0, "", "cat-starry-night.png: already done\n")
    refused = cli("stylize", photo, "--native", "--strength", 0.5)
    assert (refused.status, "--force" in refused.err) == (1, True)
    assert cli("stylize", photo, "--native", "--strength", 0.5, "--force").status == 0


def test_a_changed_style_file_is_another_setting(cli, photo):
    for name, status in (("mosaic", 0), ("great-wave", 1)):
        shutil.copy(catalog.style_path(name), "mine.safetensors")
        assert cli("stylize", photo, "-s", "mine.safetensors", "--native").status == status


def test_one_bad_file_does_not_stop_the_rest(cli, photo):
    Path("[bold]bad.jpg").write_bytes(b"\xff\xd8\xff nonsense")
    ran = cli("stylize", "[bold]bad.jpg", photo, "--native", "-o", "out")
    assert (ran.status, ran.out) == (1, "out/cat-starry-night.png\n")
    assert "[bold]bad.jpg" in ran.err


def test_neither_input_nor_style_is_ever_overwritten(cli, photo):
    before = Path(shutil.copy(photo, "style.png")).read_bytes()
    for target in ("cat.png", "style.png"):
        assert (
            "never overwritten"
            in cli("stylize", photo, "-s", "style.png", "-o", target, "--force").err
        )
        assert Path(target).read_bytes() == before


def test_photo_mode_keeps_16_bits(cli, cat, examples):
    cv2.imwrite("deep.png", cat.astype(np.uint16) * 257)
    cli("stylize", "deep.png", "-s", examples / "coffee.jpg", "--photo", "-o", "out.tif")
    assert len(np.unique(cv2.imread("out.tif", cv2.IMREAD_UNCHANGED))) > 10_000


def test_every_sample_format_keeps_its_shape_and_frames(cli, shared):
    sources = [p for p in find_pictures(shared / "data" / "formats") if not p.name.startswith("x")]
    ran = cli("stylize", *sources, "-o", "out", "--native", "--size", 400)
    assert (ran.status, ran.err) == (0, "")
    for source, result in zip(sources, ran.out.splitlines(), strict=True):
        before, after = read_picture(source), read_picture(Path(result))
        assert sum(after.durations) == sum(before.durations)
        assert max(after.pixels.shape[:2]) == min(400, max(before.pixels.shape[:2]))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stylize", "clip.mp4"], "stylekit video"),
        (["video", "cat.png"], "stylekit stylize"),
        (["stylize", "cat.png", "-s", "great_wave"], "did you mean great-wave"),
        (["stylize", "cat.png", "-s", "other.pth"], "other.pth: damaged, or not a safetensors"),
        (["stylize", "cat.png", "--mask", "none.png"], "none.png"),
        (["stylize", "none.jpg"], "none.jpg"),
    ],
)
def test_mistakes_get_one_line(cli, photo, arguments, message):
    make("clip.mp4")
    Path("other.pth").write_bytes(b"PK\x03\x04" * 9)
    ran = cli(*arguments)
    assert (ran.status, ran.out, ran.err.count("\n")) == (1, "", 1)
    assert message in ran.err


def test_styles_lists_and_previews(cli, photo):
    assert [line.split()[0] for line in cli("styles").out.splitlines()] == list(catalog.STYLES)
    assert cli("styles", "--preview", photo).out == "cat-styles.jpg\n"
    assert Image.open("cat-styles.jpg").height > 3 * 90
