import os
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
from PIL import Image

from stylekit.errors import StylekitError
from stylekit.media.video import formats, probe, read_frames
from stylekit.media.video import render as render_module
from tests.media.video_tools import (
    Unchanged,
    beep,
    beep_time,
    chapters,
    codecs,
    cues,
    make,
    make_uneven,
    read,
    render,
)


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    return make(tmp_path_factory.mktemp("plain") / "in.mp4")


@pytest.fixture(scope="module")
def uneven(tmp_path_factory):
    return make_uneven(tmp_path_factory.mktemp("uneven") / "in.mp4", "-bf", 0)


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """Two sound tracks, subtitles, chapters and a location."""
    folder = tmp_path_factory.mktemp("film")
    (folder / "cues.srt").write_text(
        "1\n00:00:00,100 --> 00:00:00,300\ncue one\n\n"
        "2\n00:00:00,400 --> 00:00:01,000\ncue two\n\n"
        "3\n00:00:01,400 --> 00:00:01,900\ncue three\n"
    )
    (folder / "tags.txt").write_text(
        ";FFMETADATA1\nlocation=+51.5334-000.1255/\n"
        "[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=4\ntitle=A\n"
        "[CHAPTER]\nTIMEBASE=1/10\nSTART=4\nEND=12\ntitle=B\n"
        "[CHAPTER]\nTIMEBASE=1/10\nSTART=12\nEND=20\ntitle=C\n"
    )
    inputs = [*beep(1), *beep(1.2), "-i", folder / "cues.srt", "-i", folder / "tags.txt"]
    tracks = "-map 0 -map 1 -map 2 -map 3 -map_metadata 4 -c:a:0 aac -c:a:1 pcm_s16le -c:s srt"
    return make(folder / "in.mkv", *inputs, *tracks.split(), "-metadata:s:a:1", "language=fra")


@pytest.mark.parametrize(
    ("name", "codec", "expected", "tolerance"),
    [
        ("out.mp4", None, "h264", 0),
        ("out.m4v", "h265", "hevc", 0),
        ("out.mp4", "vp9", "vp9", 0),
        ("out.mov", None, "prores", 0),
        ("out.mkv", "av1", "av1", 0.001),
        ("out.webm", None, "vp9", 0.001),
        ("out.gif", None, "gif", 0.0101),
    ],
)
def test_uneven_times_survive_joined_segments(
    tmp_path, monkeypatch, uneven, name, codec, expected, tolerance
):
    monkeypatch.setattr(render_module, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(Unchanged, "batch_size", 17)
    render(uneven, tmp_path / name, codec=codec, crf=4 if expected not in "prores gif" else None)
    source, result = read(uneven), read(tmp_path / name)
    assert codecs(tmp_path / name, "video") == [expected]
    assert np.mean(result.frames, (1, 2, 3)) == pytest.approx(
        np.mean(source.frames, (1, 2, 3)), abs=2
    )
    assert result.times == pytest.approx(source.times, abs=tolerance)
    assert result.end == pytest.approx(source.end, abs=tolerance)
    assert list(tmp_path.iterdir()) == [tmp_path / name]


@pytest.mark.parametrize("size", ["64x48", "65x49"])
def test_the_default_mp4_keeps_size_and_colour_and_suits_browsers(tmp_path, size):
    orange = f"color=0xdc781e:d=0.2,format=rgb24,scale={size},setsar=1"
    target = tmp_path / "out.mp4"
    render(make(tmp_path / "in.mkv", "-c:v", "png", video=orange), target)
    with av.open(str(target)) as container:
        video = container.streams.video[0].codec_context
        assert (video.name, video.pix_fmt, f"{video.width}x{video.height}") == (
            "h264",
            "yuv420p",
            size,
        )
        assert (video.colorspace, video.color_primaries, video.color_trc) == (1, 1, 1)  # BT.709
        assert video.color_range == 1
        assert video.level <= 30
    pixels = read(target).frames[0]
    assert f"{pixels.shape[1]}x{pixels.shape[0]}" == size
    assert np.abs(pixels - np.array([220, 120, 30])).max() <= 3
    assert target.read_bytes().index(b"moov") < target.read_bytes().index(b"mdat")


@pytest.mark.parametrize(
    ("name", "codec"), [("a.mkv", None), ("a.mp4", "h265"), ("a.mov", None), ("a.webm", None)]
)
def test_odd_sizes_and_pixel_aspect_are_kept(tmp_path, name, codec):
    wide = "testsrc=s=65x49:d=0.2,setsar=4/3"
    render(make(tmp_path / "in.mov", "-c:v", "png", video=wide), tmp_path / name, codec=codec)
    assert read(tmp_path / name).frames[0].shape == (49, 65, 3)
    with av.open(str(tmp_path / name)) as container:
        assert float(container.streams.video[0].sample_aspect_ratio) == pytest.approx(4 / 3, 0.01)


@pytest.mark.parametrize("mirrored", [False, True])
def test_rotation_and_mirroring_are_applied(tmp_path, mirrored):
    stored = make(tmp_path / "stored.mp4", video="testsrc=s=64x48:d=0.08,setsar=2")
    turn = ["-display_rotation", 90, *["-display_hflip"] * mirrored]
    source = make(tmp_path / "in.mp4", *turn, "-i", stored, "-c", "copy", video=None)
    render(source, tmp_path / "out.mov")
    expected = np.rot90(read(stored).frames[0])[:, :: -1 if mirrored else 1]
    grey = [0.21, 0.72, 0.07]
    assert np.abs(read(tmp_path / "out.mov").frames[0] @ grey - expected @ grey).mean() < 3
    clip = probe(tmp_path / "out.mov")
    assert (clip.width, clip.height, clip.pixel_aspect) == (48, 64, Fraction(1, 2))


CONTAINERS = [
    ("out.mp4", ["aac", "aac"], "mov_text"),
    ("out.mov", ["aac", "pcm_s16le"], "mov_text"),
    ("out.mkv", ["aac", "pcm_s16le"], "subrip"),
    ("out.webm", ["opus", "opus"], "webvtt"),
]


@pytest.mark.parametrize(("name", "audio", "subtitles"), CONTAINERS)
def test_sound_subtitles_and_chapters_are_kept(tmp_path, film, name, audio, subtitles):
    target = tmp_path / name
    assert render(film, target) == []
    assert (codecs(target, "audio"), codecs(target, "subtitle")) == (audio, [subtitles])
    assert read(target).times == pytest.approx(read(film).times, abs=0.001)
    assert [beep_time(target, 0), beep_time(target, 1)] == pytest.approx([1, 1.2], abs=0.003)
    assert cues(target) == [(0.1, 0.2), (0.4, 0.6), (1.4, 0.5)]
    assert chapters(target) == [("A", 0), ("B", 0.4), ("C", 1.2)]
    assert b"51.5334" in film.read_bytes()
    with av.open(str(target)) as container:
        assert container.streams.audio[1].language == "fra"
        assert not any("location" in key.lower() for key in container.metadata)


@pytest.mark.parametrize("name", [name for name, _, _ in CONTAINERS])
def test_a_cut_keeps_everything_in_step(tmp_path, film, name):
    target = tmp_path / name
    render(film, target, start=0.59, duration=1)  # the next frame is at 0.6
    result = read(target)
    assert result.numbers() == list(range(15, 40))
    assert result.times == pytest.approx(np.arange(25) / 25, abs=0.001)
    assert [beep_time(target, 0), beep_time(target, 1)] == pytest.approx([0.4, 0.6], abs=0.003)
    assert cues(target) == [(0, 0.4), (0.8, 0.2)]
    assert chapters(target) == [("B", 0), ("C", 0.6)]
    with av.open(str(target)) as container:
        assert container.duration / 1e6 == pytest.approx(1, abs=0.06)


def test_a_cut_far_into_a_file_stays_in_step(tmp_path):
    tone = ["-f", "lavfi", "-i", "aevalsrc='gte(t,65.5)*0.8*sin(2*PI*880*t)':s=8000:d=67"]
    source = make(tmp_path / "in.mp4", *tone, "-g", 10, video="testsrc=s=64x48:r=5:d=67")
    render(source, tmp_path / "out.mp4", start=65)
    assert read(tmp_path / "out.mp4").times == pytest.approx(np.arange(10) / 5)
    assert beep_time(tmp_path / "out.mp4") == pytest.approx(0.5, abs=0.003)


@pytest.mark.parametrize("name", ["in.mp4", "in.ts"])
@pytest.mark.parametrize("delay", [0.3, -0.3])
def test_sound_that_starts_earlier_or_later_stays_in_step(tmp_path, plain, name, delay):
    inputs = ["-itsoffset", max(0, -delay), "-i", plain, "-itsoffset", max(0, delay), *beep(1)]
    source = make(tmp_path / name, *inputs, "-c:v", "copy", "-c:a", "aac", video=None)
    render(source, tmp_path / "out.mp4")
    result = read(tmp_path / "out.mp4")
    assert result.numbers() == list(range(50))
    assert beep_time(tmp_path / "out.mp4") - result.times[0] == pytest.approx(1 + delay, abs=0.003)


def test_what_a_container_cannot_hold_is_announced(tmp_path, film):
    (notice,) = render(film, tmp_path / "out.gif")
    assert "sound and subtitles and chapters left out" in notice


def test_numbered_frames_go_out_and_in_again(tmp_path, monkeypatch, plain):
    monkeypatch.setattr(render_module, "SEGMENT_SECONDS", 0)
    monkeypatch.setattr(Unchanged, "batch_size", 20)
    folder = tmp_path / "100%d frames"
    render(plain, folder)
    assert sorted(path.name for path in folder.iterdir()) == [f"{n:06}.png" for n in range(1, 51)]
    assert (
        np.array(Image.open(folder / "000031.png")) == list(read_frames(plain))[30].pixels
    ).all()

    render(folder, tmp_path / "out.mp4", fps=23.976, size=32, crf=4)
    result = read(tmp_path / "out.mp4")
    assert (result.numbers(), result.frames[0].shape) == (list(range(50)), (24, 32, 3))
    assert result.times == pytest.approx(np.arange(50) * 1001 / 24000)


def test_the_users_files_are_never_harmed(tmp_path, plain):
    frames = tmp_path / "frames"
    render(plain, frames, duration=0.2)
    (tmp_path / "old.mp4").write_text("mine")
    for source, target, force, cause in [
        (plain, plain, True, "is an input"),
        (frames, frames, True, "is an input"),
        (plain, tmp_path / "old.mp4", False, "already exists"),
        (plain, frames, False, "already holds frames"),
        (plain, tmp_path, True, "holds other files"),
    ]:
        with pytest.raises(StylekitError, match=cause):
            render(source, target, force=force)
    assert (tmp_path / "old.mp4").read_text() == "mine"

    render(plain, frames, force=True, duration=0.08)
    render(plain, tmp_path / "old.mp4", force=True, duration=0.08)
    assert len(list(frames.iterdir())) == len(read(tmp_path / "old.mp4").frames) == 2


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("out.avi", {}, "cannot write .avi"),
        ("out.webm", {"codec": "h264"}, "choose from vp9, av1"),
        ("out.mov", {"crf": 20}, "does not apply to prores"),
        ("out.mp4", {"crf": 52}, "from 0 to 51"),
        ("out.mp4", {"fps": 12}, "--fps is for numbered frames"),
        ("out.mp4", {"start": 9}, "has no frames from 9 s; it lasts 2 s"),
    ],
)
def test_impossible_requests_leave_nothing_behind(tmp_path, plain, name, options, cause):
    with pytest.raises(StylekitError, match=cause):
        render(plain, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_awkward_names_are_only_names(tmp_path, monkeypatch, film):
    monkeypatch.chdir(tmp_path)
    names = ["-i it's 50%d é"] + ['pipe:1 "a"\n?'] * (os.name == "posix")
    for name in names:
        source, target = Path(f"{name}.mkv"), Path(name, f"{name}.mp4")
        source.write_bytes(film.read_bytes())
        render(source, target)
        assert read(target).numbers() == list(range(50))


def test_a_hardware_encoder_is_used_only_if_it_works(tmp_path, monkeypatch, plain):
    monkeypatch.setattr(formats, "_HARDWARE_H264", ("h264_absent",))
    render(plain, tmp_path / "none.mp4", hardware=True)
    stand_in = "libx264 -bf 0 -x264-params ref=7"
    monkeypatch.setattr(formats, "_HARDWARE_H264", ("h264_absent", stand_in))
    render(plain, tmp_path / "used.mp4", hardware=True)
    render(plain, tmp_path / "chosen.mp4", hardware=True, crf=20)
    used = [path.name for path in tmp_path.iterdir() if b" ref=7 " in path.read_bytes()]
    assert used == ["used.mp4"]


def test_progress_counts_to_the_true_total(tmp_path, plain):
    reports = []
    render(plain, tmp_path / "out.mp4", start=1.6, on_progress=lambda *pair: reports.append(pair))
    assert reports == [(0, 10), (4, 10), (8, 10), (10, 10), (10, 10)]


@pytest.mark.parametrize(
    ("name", "width", "height"),
    [
        ("iphone_rotated_hdr.mov", 90, 160),
        ("phone_rotated_vfr.mp4", 120, 160),
        ("rotated_mirrored.mp4", 106, 160),
        ("android_hlg_chart.mp4", 160, 90),
        ("animated.gif", 160, 120),
    ],
)
def test_real_files(tmp_path, shared, name, width, height):
    source, target = shared / "data" / "formats" / name, tmp_path / "out.mp4"
    render(source, target, size=160)
    with av.open(str(source)) as container:
        times = [frame.time for frame in container.decode(video=0)]
    result = read(target)
    assert (result.times, result.frames[0].shape) == (times, (height, width, 3))
    assert codecs(target, "audio") == codecs(source, "audio")
    assert not any(tag in target.read_bytes() for tag in (b"loci", b"\xa9xyz", b"location"))
