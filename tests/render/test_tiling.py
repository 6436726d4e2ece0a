import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit import Stylizer
from stylekit.modelfile import save_model
from stylekit.render.tiling import Tiler, wrapped_window
from stylekit.sctnet.published import PublishedConfig, PublishedNet
from tests.tools import gap


@pytest.mark.parametrize("precision", ["fp32", "fast"])
@pytest.mark.parametrize("method", ["p2gan", "sctnet"])
def test_tiled_and_whole_agree_within_one_level(method, precision, cat, coffee):
    style = "mosaic" if method == "p2gan" else coffee
    paint = Stylizer(style, native=True, precision=precision, device="cpu")
    whole = paint(cat)
    paint.renderer.engines[0].tiler.area = 100 * 100
    assert gap(paint(cat), whole).max() <= 1


def test_the_published_net_tiles_too(cat, coffee, tmp_path):
    torch.manual_seed(0)
    network = PublishedNet(PublishedConfig())
    for weight in network.parameters():
        if weight.dim() == 4:
            torch.nn.init.kaiming_normal_(weight)
    network.decoder[-1].weight.data *= 0.002
    network.decoder[-1].bias.data += 0.5
    save_model(tmp_path / "paper", network, {})
    paint = Stylizer(coffee[:160, :160], native=True, model=tmp_path / "paper", device="cpu")
    whole = paint(cat[:20])
    paint.renderer.engines[0].tiler.area = 20 * 160
    assert whole.std() > 3
    assert gap(paint(cat[:20]), whole).max() <= 1


@given(st.integers(1, 200), st.integers(1, 200), st.integers(64, 9000))
def test_tiles_cover_every_pixel_once(height, width, area):
    frames = torch.randint(256, (2, height, width, 3), dtype=torch.uint8)
    tiler = Tiler(torch.device("cpu"), area, margin=16, apron=8)
    assert torch.equal(tiler(frames, lambda window, top, left: window), frames)


def test_running_out_of_memory_leads_to_smaller_tiles():
    def work(window, top, left):
        if window.shape[1] * window.shape[2] > 300 * 300:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return 255 - window

    frames = torch.randint(256, (1, 700, 900, 3), dtype=torch.uint8)
    assert torch.equal(Tiler(torch.device("cpu"), 10**7, 16, 8)(frames, work), 255 - frames)


@given(*[st.integers(0, 30)] * 2, *[st.integers(1, 30)] * 2)
def test_a_sheet_repeats(top, left, height, width):
    sheet = torch.arange(35).view(1, 5, 7, 1)
    plane = np.tile(sheet.numpy(), (1, 12, 9, 1))
    window = wrapped_window(sheet, top, left, height, width)
    assert np.array_equal(window, plane[:, top : top + height, left : left + width])
