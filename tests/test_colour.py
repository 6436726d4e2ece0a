import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit.colour import colour_axes, colour_moments
from stylekit.painter import standardise


@given(st.integers(0, 1000), st.floats(0, 1), st.sampled_from([0.0, 0.2]))
def test_axes_are_a_root_of_the_covariance_even_for_one_ink_on_paper(seed, contrast, colour):
    torch.manual_seed(seed)
    ink = (torch.rand(1, 1, 300, 300) < 0.3) * torch.rand(1, 3, 1, 1) * contrast
    picture = 0.95 - ink - colour * torch.rand(1, 3, 300, 300)
    _, axes, inverse = colour_axes(colour_moments(picture), floor=0.003)
    covariance = picture[0].flatten(1).double().cov(correction=0) + 0.003**2 * torch.eye(3)
    torch.testing.assert_close((axes @ axes.mT)[0], covariance.float(), atol=2e-6, rtol=1e-3)
    torch.testing.assert_close((inverse @ axes)[0], torch.eye(3), atol=1e-2, rtol=0)


@given(st.integers(0, 1000), st.floats(0, 1))
def test_whitening_evens_out_hues_and_leaves_a_grey_picture_grey(seed, level):
    torch.manual_seed(seed)
    vivid, grey = torch.rand(1, 3, 64, 64), (level * torch.rand(1, 1, 64, 64)).expand(1, 3, -1, -1)
    vivid, grey = (standardise(each, colour_moments(each), True)[0] for each in (vivid, grey))
    torch.testing.assert_close(vivid.flatten(1).cov(), torch.eye(3), atol=0.1, rtol=0)
    assert grey[1:].std() < 0.1
