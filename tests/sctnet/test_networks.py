import json

import pytest
import torch

from stylekit import catalog
from stylekit.devices import from_array
from stylekit.modelfile import load_model, read_tensors, write_tensors
from stylekit.painter import trim
from stylekit.sctnet.artistic import ArtisticNet
from stylekit.sctnet.published import PublishedConfig, PublishedNet


@pytest.fixture(scope="module")
def network():
    return load_model(catalog.ARTISTIC, ArtisticNet).requires_grad_(False)


def test_folding_a_style_into_the_weights_changes_nothing(network, coffee):
    tints = network.tints(network.summarise(from_array(coffee)))
    picture, marks = torch.randn(2, 1, 3, 64, 64, generator=torch.Generator().manual_seed(0))
    folded = network.painter.folded(tints)(picture, marks)
    torch.testing.assert_close(folded, network.painter(picture, marks, tints), atol=1e-4, rtol=0)


def test_the_styles_covariance_mixes_the_channels(network, coffee, cat):
    ours, other = (network.summarise(from_array(style)) for style in (coffee, cat))
    before, after = network.tints(ours), network.tints([*ours[:2], *other[2:]])
    change = after["work2_0"].matrix - before["work2_0"].matrix
    assert (change - change.diagonal(dim1=1, dim2=2).diag_embed()).abs().max() > 1e-3


def test_no_pixel_reaches_past_the_margin(network):
    picture = torch.randn(1, 3, 8, 256, requires_grad=True)
    network.painter(picture, picture)[..., 64:68].sum().backward()
    reached = picture.grad.abs().sum((0, 1, 2)).nonzero()
    assert 128 - network.painter.margin <= reached.min() < 100
    assert reached.max() < 136 + network.painter.margin


@pytest.mark.parametrize(("photo", "width", "side"), [(False, 512, 4), (True, 256, 8)])
def test_the_published_net_transforms_relu4_1_or_for_photos_relu3_1(photo, width, side):
    network, picture = PublishedNet(PublishedConfig(photo)), torch.rand(1, 3, 32, 32)
    assert network.encoder(picture)[-1].shape == (1, width, side, side)
    assert network.summarise(picture)[1].shape == (1, 32, 32)
    brush = network.prepare([(picture, 1.0)])
    assert brush(picture, brush.measure(picture), None).shape == picture.shape


def test_the_padding_draws_no_frame(network, cat, coffee):
    brush = network.prepare([(from_array(coffee), 1.0)])
    picture, marks = from_array(cat[:256, :256]), brush.marks[:, :, :256, :256]
    statistics = brush.measure(picture)
    whole = brush(picture, statistics, marks)
    cut = brush(trim(picture), statistics, trim(marks))
    change = trim(cut - trim(whole)).abs().mean(1)[0] * 255
    assert max(edge.mean() for edge in (change[0], change[-1], change[:, 0], change[:, -1])) < 2


def test_a_file_that_mentions_neither_whitening_nor_curves_is_painted_without(coffee, tmp_path):
    tensors, metadata = read_tensors(catalog.ARTISTIC)
    config = json.loads(metadata["config"])
    del config["whitens"], config["curves"]
    write_tensors(tmp_path / "net", tensors, metadata | {"config": json.dumps(config)})
    brush = load_model(tmp_path / "net", ArtisticNet).prepare([(from_array(coffee), 1.0)])
    assert (brush.painter.whitens, brush.curves) == (False, None)
