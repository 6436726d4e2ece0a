import cv2
import numpy as np
import pytest
import torch
from hypothesis import example, given
from hypothesis import strategies as st
from PIL import Image

from stylekit import StylekitError, Stylizer, catalog
from stylekit.render.enlarging import Enlarging
from tests.tools import gap


@pytest.fixture(scope="module", params=["trained", "picture", "photo"])
def look(request, coffee):
    style = "starry-night" if request.param == "trained" else coffee
    return {"style": style, "photo": request.param == "photo", "native": True}


@pytest.fixture(scope="module")
def paint(look):
    return Stylizer(**look)


@given(st.integers(1, 90), st.integers(1, 90), st.sampled_from([3, 4]), st.sampled_from("BH"))
@example(1, 1, 3, "B")
@example(1, 3000, 4, "H")
def test_any_array_comes_back_as_the_same_kind(paint, height, width, channels, dtype):
    rng = np.random.default_rng(0)
    pixels = rng.integers(np.iinfo(dtype).max, size=(height, width, channels), dtype=dtype)
    result = paint(pixels)
    assert (result.shape, result.dtype) == (pixels.shape, pixels.dtype)
    assert np.array_equal(result[..., 3:], pixels[..., 3:])


@pytest.mark.parametrize("shape", [(1, 1), (2, 4001), (1501, 1203)])
def test_default_strokes_keep_the_size(shape):
    assert Stylizer()(np.zeros((*shape, 3), np.uint8)).shape == (*shape, 3)


def test_a_pil_image_gives_a_pil_image(paint, cat):
    assert np.array_equal(paint(Image.fromarray(cat)), paint(cat))
    assert paint(Image.fromarray(cat).convert("LA")).mode == "RGBA"


def test_a_view_of_an_array_is_painted_like_a_copy(paint, cat):
    view = cat[::-1, ::2, ::-1]
    assert np.array_equal(paint(view), paint(view.copy()))


def test_hidden_pixels_affect_nothing(paint, cat):
    one = np.dstack([cat, np.full(cat.shape[:2], 255, np.uint8)])
    one[:, 250:, 3] = 0
    other = one.copy()
    other[:, 250:, :3] = 255, 0, 0
    assert np.array_equal(paint(one), paint(other))


def test_built_in_styles_are_distinct_and_keep_the_subject(cat):
    def layout(pixels):
        return cv2.resize(pixels, (30, 20), interpolation=cv2.INTER_AREA).mean(2).ravel()

    results = [Stylizer(name, native=True)(cat) for name in catalog.STYLES]
    for index, result in enumerate(results):
        assert np.corrcoef(layout(result), layout(cat))[0, 1] > 0.5
        assert all(gap(result, other).mean() > 15 for other in results[:index])


def test_a_picture_style_brings_its_colours(paint, look, cat, coffee):
    if look["style"] is coffee:
        assert gap(paint(cat).mean((0, 1)), coffee.mean((0, 1))).max() < 15
    else:
        assert paint(cat)[..., 2].mean() > paint(cat)[..., 0].mean()  # The night is blue.


@pytest.mark.parametrize("style", ["starry-night", "picture"])
def test_the_fast_path_stays_close_to_fp32(style, cat, coffee):
    style = coffee if style == "picture" else style
    fast, exact = (Stylizer(style, native=True, precision=p)(cat) for p in ("fast", "fp32"))
    assert gap(fast, exact).mean() < 3


def test_the_fast_enlarger_stays_close_to_fp32(cat):
    frames, cpu = torch.tensor(cat[:200, :200])[None], torch.device("cpu")
    fast, exact = (Enlarging(cpu, p)(frames, (400, 400)).numpy() for p in ("fast", "fp32"))
    assert gap(fast, exact).mean() < 1.5


def test_a_print_looks_like_its_preview_and_is_crisper_than_resampling(coffee):
    paint, size = Stylizer(), (3600, 2400)
    large = cv2.resize(coffee, size, interpolation=cv2.INTER_CUBIC)
    preview, full = (
        paint(cv2.resize(large, (1200, 800), interpolation=cv2.INTER_AREA)),
        paint(large),
    )
    assert gap(cv2.resize(full, (1200, 800), interpolation=cv2.INTER_AREA), preview).mean() < 8
    resampled = cv2.resize(preview, size, interpolation=cv2.INTER_CUBIC)
    steepest = [np.quantile(gap(p[:, 1:], p[:, :-1])[::7], 0.99) for p in (full, resampled)]
    assert steepest[0] > 1.3 * steepest[1]


def test_photo_mode_adds_no_marks_or_bands_to_a_gradient(coffee):
    ramp = np.linspace(8000, 56000, 2000).astype(np.uint16)
    result = Stylizer(coffee, photo=True)(np.tile(ramp[None, :, None], (300, 1, 3)))
    assert len(np.unique(result[150, :, 1])) > 1500
    assert max(gap(result[1:], result[:-1]).max(), gap(result[:, 1:], result[:, :-1]).max()) < 257


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"style": "stary-night"}, "did you mean starry-night"),
        ({"style": "mosaic", "photo": True}, "needs a picture"),
        ({"style": ["mosaic:0"]}, "more than 0"),
        ({"style": "mosaic:nan"}, "weight"),
        ({"style": catalog.ARTISTIC}, "--model"),
        ({"style": np.eye(9, dtype=np.uint8) * 255, "model": catalog.PHOTO}, "add --photo"),
        ({"style": np.full((9, 9, 3), (200, 30, 40), np.uint8)}, "one flat colour"),
        ({"style": np.zeros((9, 9, 3))}, "uint8 or uint16"),
        ({"strength": 2}, "from 0 to 1"),
        ({"device": "tpu"}, "not available"),
    ],
)
def test_mistakes_are_explained(arguments, message):
    with pytest.raises(StylekitError, match=message):
        Stylizer(**arguments)
