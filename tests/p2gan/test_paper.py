import math

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit.p2gan.discriminator import KERNELS, PatchDiscriminator, log_verdict
from stylekit.patches import permutation, random_corners


@pytest.mark.parametrize("patch", KERNELS)
@pytest.mark.parametrize(("batch_norm", "magnify"), [(True, 0), (False, 3)])
def test_each_output_depends_on_all_of_one_patch_and_on_no_other(patch, batch_norm, magnify):
    torch.manual_seed(0)
    critic = PatchDiscriminator(patch, (16, 16), batch_norm=batch_norm, magnify=magnify).eval()
    picture = torch.rand(1, 3, 2 * patch, 3 * patch)
    slopes = torch.autograd.functional.jacobian(critic, picture)[0, 0]
    assert slopes.shape[:2] == (2, 3)
    for row in range(2):
        for column in range(3):
            own = torch.zeros(2 * patch, 3 * patch, dtype=torch.bool)
            own[row * patch : (row + 1) * patch, column * patch : (column + 1) * patch] = True
            assert torch.equal(slopes[row, column, 0].abs().sum(0) > 0, own)


def test_eq_3_a_patch_is_the_product_of_the_kernels():
    assert {math.prod(kernels) for kernels in KERNELS.values()} == {9, 12, 15, 16} == set(KERNELS)


@given(st.integers(1, 16), st.integers(1, 5), st.integers(0, 20), st.integers(0, 20))
def test_eq_2_every_block_is_the_patch_at_its_corner(size, across, taller, wider):
    style = torch.rand(1, 3, size + taller, size + wider)
    corners = random_corners(style, size, across**2, torch.Generator().manual_seed(size))
    shuffled = permutation(style, corners, size)
    for index, (top, left) in enumerate(corners[0].tolist()):
        y, x = (size * part for part in divmod(index, across))
        block = shuffled[:, :, y : y + size, x : x + size]
        assert torch.equal(block, style[:, :, top : top + size, left : left + size])


def test_eq_1_corners_reach_every_place():
    corners = random_corners(torch.zeros(1, 3, 12, 14), 9, 2000, torch.Generator().manual_seed(0))
    assert len(corners[0].unique(dim=0)) == 4 * 6


def test_eq_4_averages_probabilities_before_the_logarithm():
    logits = torch.tensor([0.2, 0.6]).logit().view(1, 1, 1, 2)
    assert log_verdict(logits, pooled=True).item() == pytest.approx(math.log(0.4))
