import torch
from hypothesis import given
from hypothesis import strategies as st

from stylekit.curves import apply_curves, style_curves

RAMP = torch.linspace(0, 1, 256).expand(1, 3, 1, -1)


@given(st.integers(0, 1000), st.floats(0, 1), st.floats(0.1, 6))
def test_curves_keep_the_order_of_tones(seed, contrast, skew):
    torch.manual_seed(seed)
    style = torch.rand(1, 3, 1, 1) * (1 - contrast) + contrast * torch.rand(1, 3, 60, 60) ** skew
    levels = apply_curves(RAMP, style_curves(style))
    assert levels.diff().min() > 0
    assert -0.05 < levels.min() < levels.max() < 1.05


def test_a_bell_shaped_style_changes_little():
    torch.manual_seed(0)
    curves = style_curves(0.5 + 0.17 * torch.randn(1, 3, 300, 300))
    torch.testing.assert_close(apply_curves(RAMP, curves), RAMP, atol=0.02, rtol=0)


def test_a_print_turns_greys_into_ink_and_paper():
    torch.manual_seed(0)
    woodcut = torch.where(torch.rand(1, 1, 300, 300) < 0.5, 0.1, 0.9).expand(1, 3, -1, -1)
    levels = apply_curves(RAMP, style_curves(woodcut))
    assert levels[..., 80].max() < 0.17
    assert levels[..., 175].min() > 0.83
