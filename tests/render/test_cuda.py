import cv2
import numpy as np
import pytest
import torch

from stylekit import Stylizer, VideoStylizer
from stylekit.p2gan.lessons import DefaultLesson
from stylekit.p2gan.presets import Recipe
from stylekit.sctnet.lesson import SctLesson
from stylekit.sctnet.presets import CompactRecipe, PhotoRecipe
from stylekit.training.data import Batches, Pictures
from stylekit.training.loop import Run, train
from tests.tools import gap, pan

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
SMALL = {"batch": 2, "crop": 64, "loss_network": "small"}


@pytest.fixture(params=["trained", "picture", "photo"])
def look(request, coffee):
    style = "starry-night" if request.param == "trained" else coffee
    return {"style": style, "photo": request.param == "photo"}


def on_both(**look):
    return Stylizer(**look, device="cuda"), Stylizer(**look, device="cpu", precision="fp32")


@pytest.mark.parametrize("native", [True, False])
def test_a_picture_matches_the_cpu(look, native, cat):
    large = cv2.resize(cat, (1600, 1100))
    assert gap(*(paint(large) for paint in on_both(**look, native=native))).mean() < 1


@pytest.mark.parametrize("steadiness", [0, 1])
@pytest.mark.parametrize("native", [True, False])
def test_a_clip_matches_the_cpu_through_graphs_a_cut_and_a_short_batch(
    look, steadiness, native, cat, coffee
):
    frames = pan(cat, 9) + pan(coffee, 4)
    results = []
    for stylizer in on_both(**look, native=native, strength=0.9, stroke_size=1 if native else 2):
        video = VideoStylizer(stylizer, steadiness, size=(2560, 1440))  # So, two frames a batch.
        results.append(video(frames))
    assert max(gap(*pair).mean() for pair in zip(*results, strict=True)) < 1.5


def test_a_full_card_leads_to_smaller_tiles(cat):
    paint, large = Stylizer(native=True, device="cuda"), cv2.resize(cat, (3000, 3000))
    whole, tiler = paint(large), paint.renderer.engines[0].tiler
    area = tiler.area
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved() + 100 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.mem_get_info()[1])
    try:
        tiled = paint(large)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert tiler.area < area
    assert gap(tiled, whole).mean() < 0.5


@pytest.mark.parametrize("recipe", [None, CompactRecipe(**SMALL), PhotoRecipe(**SMALL)])
def test_training_learns_and_never_makes_the_host_wait(recipe, coffee, tmp_path):
    torch.manual_seed(0)
    cuda, leaves = torch.device("cuda", 0), Pictures.generated(8)
    if recipe:
        lesson = SctLesson(leaves, leaves, recipe, cuda)
    else:
        lesson = DefaultLesson(coffee, leaves, Recipe(), cuda)
    losses = []
    assert train(lesson, Run(tmp_path / "model", 200), lambda report: losses.append(report.loss))
    assert np.isfinite(losses).all()
    assert losses[-1] < losses[0]
    batch = [tensor.to(cuda) for tensor in Batches(lesson.crops, 0, 0)[0].tensors]
    torch.cuda.set_sync_debug_mode("error")
    try:
        lesson.step(*batch)
    finally:
        torch.cuda.set_sync_debug_mode("default")
