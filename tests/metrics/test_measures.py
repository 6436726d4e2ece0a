import numpy as np
import pytest
import torch

from stylekit.metrics import perceptual
from stylekit.metrics.lbp import lbp_codes
from stylekit.metrics.scoring import Scorer, read_opaque
from stylekit.metrics.warp import WarpError
from tests.tools import pan


def test_lbp_sets_one_bit_for_each_neighbour_that_is_as_bright():
    grey = np.array([[9, 1, 5], [1, 5, 1], [1, 1, 7]], np.uint8)
    assert lbp_codes(grey).tolist() == [[0b00010101]]


def test_a_picture_is_at_no_distance_from_itself(cat, vgg):
    scores = Scorer(cat, vgg).picture(cat, cat)
    assert [scores[key] for key in ("lbp", "style", "content")] == pytest.approx([0] * 3, abs=0.01)


def test_bands_give_the_whole_pictures_description(coffee, vgg, monkeypatch):
    whole = perceptual.describe(coffee[:, :96], vgg)
    monkeypatch.setattr(perceptual, "BAND_AREA", 1)
    torch.testing.assert_close(
        perceptual.describe(coffee[:, :96], vgg), whole, atol=1e-2, rtol=1e-3
    )


def test_the_authors_results_get_their_known_scores(shared, vgg):
    folder = shared / "reference"
    scorer = Scorer(read_opaque(folder / "p2gan/styles/stained-glass.jpg"), vgg)
    rows = [
        scorer.picture(read_opaque(path), read_opaque(folder / f"content/{path.stem[:-15]}.jpg"))
        for path in (folder / "p2gan").glob("*--stained-glass.jpg")
    ]
    means = [np.mean([row[key] for row in rows]) for key in ("style", "content", "lbp")]
    assert means == pytest.approx([0.401, 0.769, 0.053], abs=0.004)


def warp_of(sources, results):
    warp = WarpError()
    for pair in zip(sources, results, strict=True):
        warp.add(*pair)
    return warp.means()


def test_warp_error_ignores_motion_and_sees_flicker(cat):
    frames = [frame // 2 for frame in pan(cat, 12)]
    assert warp_of(frames, frames)["warp_1"] < 0.01
    flickering = warp_of(frames, [frame + 51 * (n % 2) for n, frame in enumerate(frames)])
    assert flickering == pytest.approx({"warp_1": 0.2, "warp_10": 0}, abs=0.01)


def test_pairs_across_a_cut_are_left_out(cat, coffee):
    frames = pan(cat, 6) + pan(coffee, 6)
    means = warp_of(frames, frames)
    assert means["warp_1"] < 0.015
    assert means["warp_10"] is None
