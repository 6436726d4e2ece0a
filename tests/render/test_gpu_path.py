"""What can be checked of the GPU's code without a GPU."""

import numpy as np
import pytest
import torch

from stylekit import Stylizer, VideoStylizer
from stylekit.render import on_device, on_host
from stylekit.render.half import HalfPainter
from tests.tools import gap


@pytest.fixture
def frames(cat):
    return torch.tensor(cat[:120, :160])[None]


def both(step, *arguments):
    return [getattr(steps, step)(*arguments).numpy() for steps in (on_host, on_device)]


def test_mirroring_matches_opencv(frames):
    assert np.array_equal(*both("mirror", frames[:, :5], 32, 35, 0, 9))


@pytest.mark.parametrize("size", [(80, 60), (111, 83), (300, 225)])
def test_resizing_matches_opencv(frames, size):
    assert gap(*both("resize", frames, size)).mean() < 1.5


def test_carrying_a_frame_over_matches_opencv(frames):
    torch.manual_seed(0)
    flow, share = torch.randn(1, 6, 8, 2) * 4, torch.rand(1, 6, 8)
    assert gap(*both("carry_over", frames.flip(1), frames, flow, share)).mean() < 0.5


@pytest.mark.parametrize("method", ["p2gan", "sctnet"])
def test_half_precision_matches_fp32(method, cat, coffee):
    paint = Stylizer(
        "starry-night" if method == "p2gan" else coffee, native=True, precision="fp32", device="cpu"
    )
    exact, engine = paint(cat[:64, :64]), paint.renderer.engines[0]
    engine.kernel = HalfPainter(engine.brush)
    assert gap(paint(cat[:64, :64]), exact).max() <= 2


@pytest.mark.parametrize("photo", [False, True])
def test_a_steady_frame_never_reads_a_value_back(photo, coffee, monkeypatch):
    """The meta device holds no values, so whatever would make the host wait for a GPU fails."""
    monkeypatch.setattr("stylekit.render.stylizer.choose_device", torch.device)
    style = coffee if photo else "mosaic"
    video = VideoStylizer(Stylizer(style, photo, strength=0.5, mask=coffee, device="meta"))
    video.renderer.engines[0].moving_sheets = torch.empty(9, 96, 96, dtype=torch.int32)
    frames = torch.empty(2, 1080, 1920, 3, dtype=torch.uint8, device="meta")
    with torch.no_grad():
        result = video._paint(frames, torch.empty(2, 180, 320, 6, device="meta"))
    assert (result.shape, result.dtype) == (frames.shape, frames.dtype)
