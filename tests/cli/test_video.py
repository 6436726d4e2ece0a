import json

import av
import numpy as np
import pytest

from stylekit.media.video import render
from stylekit.render.video import VideoStylizer
from tests.media.video_tools import beep, make

MOVING = "testsrc2=s=161x97:r=25:d=0.6"


def decoded(path):
    with av.open(str(path)) as file:
        return [(f.time, f.to_ndarray(format="rgb24")) for f in file.decode(video=0)]


@pytest.mark.parametrize("look", ["trained", "picture", "photo"])
def test_every_kind_of_style_keeps_the_frames_and_the_sound(cli, look, examples):
    make("in.mkv", *beep(0.2), "-c:v", "ffv1", video=MOVING)
    style = "mosaic" if look == "trained" else examples / "coffee.jpg"
    ran = cli("video", "in.mkv", "-s", style, "--native", *["--photo"] * (look == "photo"))
    assert ran.status == 0, ran.err
    before, after = decoded("in.mkv"), decoded(ran.out.strip())
    assert [(t, f.shape) for t, f in after] == [(t, f.shape) for t, f in before]
    assert np.abs(after[5][1].astype(int) - before[5][1]).mean() > 20
    with av.open(ran.out.strip()) as file:
        assert len(file.streams.audio) == 1


def test_an_interrupted_render_resumes_with_no_jump_in_the_look(cli, monkeypatch, tmp_path):
    make("in.mp4", video=MOVING)
    cli("video", "in.mp4", "--native", "-o", "whole", "--device", "cpu")
    paint, calls = VideoStylizer.__call__, []

    def interrupted(self, frames):
        calls.extend(frames)
        if len(calls) == 12:
            raise KeyboardInterrupt
        return paint(self, frames)

    monkeypatch.setattr(render, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr("stylekit.render.video.BATCH_PIXELS", 1)  # One frame a call.
    monkeypatch.setattr(VideoStylizer, "__call__", interrupted)
    command = ("video", "in.mp4", "--native", "-o", "parts", "--device", "cpu")
    assert cli(*command).status == 130
    assert "going on from frame" in cli(*command).err
    whole, parts = (
        [p.read_bytes() for p in sorted((tmp_path / n).iterdir())] for n in ("whole", "parts")
    )
    assert parts == whole
    assert len(whole) == 15


def test_a_folder_of_frames_that_holds_the_mask_is_not_replaced(cli, tmp_path):
    make("in.mp4", video=MOVING)
    assert cli("video", "in.mp4", "--native", "--duration", 0.1, "-o", "take.2/").status == 0
    ran = cli("video", "in.mp4", "-o", "take.2", "--mask", "take.2/000002.png", "--force")
    assert "holds an input" in ran.err
    assert len(list((tmp_path / "take.2").iterdir())) == 3


def test_score_adds_the_warp_error_for_clips(cli, examples):
    make("in.mp4", video=MOVING)
    for steadiness in (0, 1):
        cli("video", "in.mp4", "--native", "--steadiness", steadiness, "-o", f"{steadiness}.mp4")
    ran = cli(
        "score", "0.mp4", "1.mp4", "-s", examples / "cat.jpg", "--content", "in.mp4", "--json"
    )
    plain, steady = map(json.loads, ran.out.splitlines())
    assert 0 < steady["warp_1"] < plain["warp_1"]
    assert steady["warp_10"] > 0
