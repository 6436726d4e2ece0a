import cv2
import numpy as np
import pytest

from stylekit import Stylizer
from tests.tools import gap


@pytest.fixture(scope="module", params=["trained", "picture", "photo"])
def render(request, coffee, cat):
    style = "great-wave" if request.param == "trained" else coffee

    def render(pixels=cat, **controls):
        return Stylizer(style, request.param == "photo", native=True, **controls)(pixels)

    return render


def test_strength_runs_from_the_original_to_the_painting(render, cat):
    deep = cat.astype(np.uint16) * 256 + 17
    assert np.array_equal(render(deep, strength=0), deep)
    assert gap(render(strength=0.25), 0.75 * cat + 0.25 * render()).max() <= 0.5


def test_keep_color_changes_only_brightness(render, cat):
    kept = render(keep_color=True)
    ours, original, painted = (cv2.cvtColor(p, cv2.COLOR_RGB2YCrCb) for p in (kept, cat, render()))
    unclipped = (kept.min(2) > 0) & (kept.max(2) < 255)
    assert gap(ours, original)[unclipped][:, 1:].max() <= 2
    assert gap(ours, painted)[unclipped][:, 0].max() <= 1


def test_a_mask_of_any_size_blends_softly(render, cat):
    mask = np.repeat(np.array([[0, 128, 255]], np.uint8), 20, 1)
    masked, full = render(mask=mask), render()
    assert np.array_equal(masked[:, :130], cat[:, :130])
    assert np.array_equal(masked[:, 320:], full[:, 320:])
    assert gap(masked, cat / 2 + full / 2)[:, 170:280].max() <= 1.1


@pytest.mark.parametrize(
    ("dtype", "white"), [(bool, 1), ("B", 1), (int, 255), (float, 1), ("H", 65535)]
)
def test_a_mask_array_may_be_of_any_usual_kind(cat, dtype, white):
    mask = np.zeros((20, 40, 1), dtype)
    mask[:, 20:] = white
    masked, full = (Stylizer(native=True, mask=m)(cat[:20, :40]) for m in (mask, None))
    assert np.array_equal(masked, np.where(mask, full, cat[:20, :40]))


def test_size_only_reduces(render, cat):
    assert render(size=100).shape == (67, 100, 3)
    assert render(size=9000).shape == cat.shape


def test_stroke_size_scales_the_strokes():
    def correlation_length(stroke_size):
        flat = np.full((400, 400, 3), 128, np.uint8)
        grey = Stylizer(native=True, stroke_size=stroke_size)(flat).mean(2)
        return grey.std() / np.abs(np.diff(grey, axis=0)).mean()

    assert correlation_length(3) > 1.8 * correlation_length(1)


def test_trained_styles_cross_fade(cat):
    one, other = (Stylizer(name, native=True)(cat) for name in ("mosaic", "the-scream"))
    blend = Stylizer(["mosaic:3", ("the-scream", 1)], native=True)(cat)
    assert gap(blend, 0.75 * one + 0.25 * other).max() <= 0.5


def test_pictures_blend_in_one_pass(cat, coffee):
    blue = coffee[..., ::-1]
    blend = Stylizer([(coffee, 1), (blue, 1)], native=True)
    assert len(blend.renderer.engines) == 1
    reds = [paint(cat)[..., 0].mean() for paint in (Stylizer(blue), blend, Stylizer(coffee))]
    assert reds[0] + 15 < reds[1] < reds[2] - 15
