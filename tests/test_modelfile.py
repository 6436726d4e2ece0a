import json

import pytest
import torch

from stylekit import StylekitError, catalog
from stylekit.enlarger import Enlarger
from stylekit.features import FeatureNet
from stylekit.modelfile import load_model, read_tensors, save_model, write_tensors
from stylekit.p2gan.generator import Generator
from stylekit.sctnet.artistic import ArtisticNet
from stylekit.sctnet.photo import PhotoNet

SHIPPED = sorted(catalog.WEIGHTS.rglob("*.safetensors"))


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_shipped_weights_open_and_save_unchanged(path, tmp_path):
    model = load_model(path, Generator, ArtisticNet, PhotoNet, FeatureNet, Enlarger)
    save_model(tmp_path / "copy", model, {})
    (before, described), (after, again) = read_tensors(path), read_tensors(tmp_path / "copy")
    torch.testing.assert_close(after, before, rtol=0, atol=0)
    assert json.loads(again["config"]) == json.loads(described["config"])
    assert path.name in (catalog.WEIGHTS / "README.md").read_text()


def test_every_style_is_shipped_within_the_size_limit():
    assert all(catalog.style_path(name) in SHIPPED for name in catalog.STYLES)
    assert sum(path.stat().st_size for path in SHIPPED) <= 20_000_000


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"stylekit_format": "2"}, "newer stylekit; upgrade"),
        ({"stylekit_format": ""}, "not a stylekit model"),
        ({"kind": "features"}, "holds a features model"),
        ({"config": "{"}, "damaged"),
        ({"config": '{"style_height": 8, "style_width": 8}'}, "damaged"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(change, message, tmp_path):
    tensors, metadata = read_tensors(catalog.style_path("mosaic"))
    write_tensors(tmp_path / "odd", tensors, metadata | change)
    with pytest.raises(StylekitError, match=f"odd: .*{message}"):
        load_model(tmp_path / "odd", Generator)


def test_a_cut_file_is_damaged(tmp_path):
    (tmp_path / "cut").write_bytes(catalog.style_path("mosaic").read_bytes()[:-100])
    with pytest.raises(StylekitError, match="cut: damaged"):
        load_model(tmp_path / "cut", Generator)
