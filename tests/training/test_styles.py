"""Making styles to train on, and telling how near a painting is to one."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st

from stylekit.devices import from_array
from stylekit.training.augment import REPAINTINGS
from stylekit.training.losses import patch_distance
from tests.tools import gap


@pytest.mark.parametrize("repaint", filter(None, REPAINTINGS))
@given(seed=st.integers(0, 10**6))
def test_a_repainted_crop_is_a_new_picture_of_the_same_shape(repaint, coffee, seed):
    crop, rng = coffee[100:196, 200:296], np.random.default_rng(seed)
    repainted = repaint(crop, rng)
    assert (repainted.shape, repainted.dtype) == (crop.shape, np.uint8)
    assert gap(repainted, crop).mean() > 2
    assert repaint(np.zeros_like(crop), rng).shape == crop.shape


def test_patch_distance_minds_the_kind_of_detail_and_not_its_place(coffee):
    style = from_array(coffee)

    def distance(picture):
        torch.manual_seed(0)
        return patch_distance(picture, style).item()

    assert distance(style) == 0
    assert distance(style.roll((41, 77), (2, 3))) < 0.5 * distance(F.avg_pool2d(style, 5, 1))
