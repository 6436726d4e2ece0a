import json

import huggingface_hub


def test_json_has_a_line_for_each_result(cli, examples, vgg):
    cat, coffee = examples / "cat.jpg", examples / "coffee.jpg"
    ran = cli("score", cat, coffee, "--style", coffee, "--content", cat, "--json")
    first, second = map(json.loads, ran.out.splitlines())
    assert list(first) == ["file", "lbp", "style", "content", "warp_1", "warp_10"]
    assert (first["file"], first["warp_1"]) == (str(cat), None)
    assert first["content"] < 0.01 < 0.5 < second["content"]
    assert second["style"] < 0.01 < 0.3 < first["style"]


def test_without_a_network_it_says_so_and_still_gives_lbp(cli, examples, monkeypatch, tmp_path):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    ran = cli("score", examples / "cat.jpg", "--style", examples / "coffee.jpg")
    assert (ran.status, ran.out.split()[:2]) == (0, ["file", "lbp"])
    assert "style" not in ran.out.splitlines()[0]
    assert "could not be downloaded" in ran.err
