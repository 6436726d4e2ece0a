from functools import partial

import numpy as np
import pytest
import torch

from stylekit import StylekitError
from stylekit.modelfile import read_tensors
from stylekit.p2gan.lessons import DefaultLesson
from stylekit.p2gan.presets import Recipe
from stylekit.sctnet.lesson import SctLesson
from stylekit.sctnet.presets import CompactRecipe, PhotoRecipe
from stylekit.training import data
from stylekit.training.data import Crops, Pictures
from stylekit.training.loop import Run, train

CPU = torch.device("cpu")
SMALL = {"batch": 2, "crop": 64, "loss_network": "small"}


def single(style, **changes):
    torch.manual_seed(0)
    recipe = Recipe(crop=96, style_size=160, **changes)
    return DefaultLesson(style, Pictures.generated(4), recipe, CPU)


def universal(recipe):
    torch.manual_seed(0)
    return SctLesson(Pictures.generated(4), Pictures.generated(4), recipe, CPU)


@pytest.mark.parametrize("method", ["p2gan", "sctnet"])
def test_a_resumed_run_ends_where_an_unbroken_one_does(method, coffee, tmp_path):
    make = (
        partial(single, coffee) if method == "p2gan" else lambda: universal(CompactRecipe(**SMALL))
    )
    whole, broken = Run(tmp_path / "whole", 4), Run(tmp_path / "broken", 4)
    assert train(make(), whole)
    assert not train(make(), broken, stop_wanted=lambda: True)
    assert not broken.output.exists()
    steps = []
    assert train(make(), broken, lambda report: steps.append(report.step))
    assert steps == [4]
    torch.testing.assert_close(*(read_tensors(run.output)[0] for run in (whole, broken)))
    assert not broken.checkpoint.exists()


def test_another_runs_checkpoint_is_not_taken_up(coffee, cat, tmp_path):
    run = Run(tmp_path / "model", 4)
    train(single(coffee), run, stop_wanted=lambda: True)
    with pytest.raises(StylekitError, match="other settings"):
        train(single(cat), run)


def test_divergence_leaves_a_good_model_alone(coffee, tmp_path):
    run = Run(tmp_path / "model", 20)
    run.output.write_bytes(b"good")
    with pytest.raises(StylekitError, match="diverged"):
        train(single(coffee, learning_rate=1e4), run)
    assert run.output.read_bytes() == b"good"


def test_one_costly_batch_is_not_divergence(coffee, tmp_path):
    lesson, losses = single(coffee), iter([1.0] * 6 + [500.0] + [1.0] * 3)
    lesson.step = lambda *batch: torch.tensor(next(losses))
    assert train(lesson, Run(tmp_path / "model", 10))


@pytest.mark.parametrize("recipe", [None, CompactRecipe(**SMALL), PhotoRecipe(**SMALL)])
def test_a_step_never_reads_a_value_back(recipe, coffee):
    """The meta device holds no values, so whatever would make the host wait for a GPU fails."""
    meta, leaves = torch.device("meta"), Pictures.generated(2)
    if recipe:
        lesson = SctLesson(leaves, leaves, recipe, meta)
    else:
        lesson = DefaultLesson(coffee, leaves, Recipe(ccpl_weight=0.01), meta)
    batch = data.Batches(lesson.crops, 0, 0)[0].tensors
    assert lesson.step(*(tensor.to(meta) for tensor in batch)).is_meta


@pytest.mark.parametrize("recipe", [None, CompactRecipe(**SMALL), PhotoRecipe(**SMALL)])
def test_mixed_precision_gives_nearly_the_same_loss(recipe, coffee, monkeypatch):
    losses = []
    for mixed in (False, True):
        monkeypatch.setattr("stylekit.devices.has_fast_bfloat16", lambda _, mixed=mixed: mixed)
        lesson = universal(recipe) if recipe else single(coffee)
        losses.append(lesson.step(*data.Batches(lesson.crops, 0, 0)[0].tensors).item())
    assert losses[1] == pytest.approx(losses[0], rel=0.05)


def test_a_large_data_set_streams_in_flat_memory():
    read = []

    def reader(number):
        read.append(number)
        return np.zeros((16, 16, 3), np.uint8)

    pictures = Pictures("many", [partial(reader, number) for number in range(100_000)])
    crops = Crops([pictures], 64, 8)
    for step in range(0, 600, 6):
        crops.batch(step, np.random.default_rng(step))
    assert len(set(read)) > 4 * data.KEPT
    assert len(pictures.loaded) <= data.KEPT
