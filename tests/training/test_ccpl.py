import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit.training.ccpl import Ccpl, CcplSettings, algorithm_1, sample_pairs


def plain_loop(generated, content, anchors, neighbours, mlp):
    terms = []
    for ours, theirs in zip(generated.flatten(2), content.flatten(2), strict=True):
        d_g, d_c = [], []
        for anchor, neighbour in zip(anchors, neighbours, strict=True):
            for maps, differences in ((ours, d_g), (theirs, d_c)):
                vector = mlp(maps[:, anchor] - maps[:, neighbour])
                differences.append(vector / vector.norm())
        for m in range(len(d_g)):
            positive = torch.exp(d_g[m] @ d_c[m].detach() / 0.07)
            others = [torch.exp(d_g[m] @ d.detach() / 0.07) for n, d in enumerate(d_c) if n != m]
            terms.append(-torch.log(positive / (positive + sum(others))))
    return sum(terms) / len(terms)


@pytest.mark.parametrize("sampling", ["all", "one", "range"])
def test_algorithm_1_matches_a_plain_loop(sampling):
    torch.manual_seed(0)
    generated, content = torch.randn(2, 16, 9, 11, requires_grad=True), torch.randn(2, 16, 9, 11)
    mlp = Ccpl([16], CcplSettings(1.0)).mlps[0]
    pairs = sample_pairs(generated, 16, sampling, 2)
    ours, plain = (loss(generated, content, *pairs, mlp) for loss in (algorithm_1, plain_loop))
    torch.testing.assert_close(ours, plain)
    slopes = [torch.autograd.grad(loss, generated) for loss in (ours, plain)]
    torch.testing.assert_close(*slopes, atol=1e-5, rtol=1e-3)


@given(st.sampled_from(["all", "one", "range"]), st.integers(3, 20), st.integers(3, 20))
def test_neighbours_lie_near_their_anchors(sampling, height, width):
    torch.manual_seed(0)
    anchors, neighbours = sample_pairs(torch.empty(1, 1, height, width), 64, sampling, 4)
    steps = torch.stack(
        [neighbours // width - anchors // width, neighbours % width - anchors % width]
    )
    distance = steps.abs().amax(0)
    assert distance.min() >= 1
    assert distance.max() <= (4 if sampling == "range" else 1)
    assert 0 <= neighbours.min() <= neighbours.max() < height * width
    if sampling == "all":
        assert len(steps[:, :8].unique(dim=1).T) == 8
        assert len(anchors[:8].unique()) == 1


def test_it_prefers_a_result_that_changes_as_the_content_does():
    torch.manual_seed(0)
    loss, content = Ccpl([32], CcplSettings(1.0)), torch.randn(2, 32, 24, 24)
    assert loss([content + 5], [content]) < 0.5 * loss([torch.randn_like(content)], [content])
