import socket
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image

from stylekit.errors import StylekitError
from stylekit.media.video import VideoOptions, is_video, probe, read_frames
from tests.media.video_tools import beep, make, make_uneven, read, watch_processes

ORANGE = np.array([220, 120, 30])


def numbers(frames):
    return [round(frame.pixels.mean() / 4) for frame in frames]


def test_every_frame_comes_once_at_its_own_time(tmp_path):
    source = make_uneven(tmp_path / "in.mp4")
    frames = list(read_frames(source))
    assert numbers(frames) == list(range(50))
    assert [frame.time for frame in frames] == read(source).times


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.ts", "in.avi"])
def test_a_late_start_gives_the_same_frames_as_reading_through(tmp_path, name):
    open_gops = ["-c:v", "libx264", "-x264-params", "open-gop=1:keyint=12"]
    source = make(tmp_path / name, *open_gops, video="testsrc2=s=64x48:r=30000/1001:d=5")
    expected = [frame for frame in read_frames(source) if 4.1 <= frame.time < 4.6]
    frames = list(read_frames(source, start=4.1, duration=0.5))
    assert [frame.start for frame in frames] == [frame.start for frame in expected]
    assert all((a.pixels == b.pixels).all() for a, b in zip(frames, expected, strict=True))


def test_frames_that_share_a_time_are_both_kept(tmp_path):
    source = make(tmp_path / "in.mkv", "-bf", 0, "-bsf:v", r"setts=ts='if(eq(N,9),PREV_INPTS,TS)'")
    frames = list(read_frames(source))
    assert numbers(frames) == list(range(50))
    assert all(frame.start < frame.end for frame in frames)


@pytest.mark.parametrize(
    ("size", "matrix", "levels", "tagged"),
    [
        ("1280x720", "bt709", "tv", False),
        ("640x480", "bt601", "tv", False),
        ("64x48", "bt709", "tv", True),
        ("64x48", "bt601", "pc", True),
    ],
)
@pytest.mark.parametrize("shrunk", [None, 32])
def test_colours_are_read_as_players_read_them(tmp_path, size, matrix, levels, tagged, shrunk):
    colour = f"color=0xdc781e:s={size}:d=0.04,format=rgb24"
    colour += f",scale=out_color_matrix={matrix}:out_range={levels},format=yuv420p"
    colour += "" if tagged else ",setparams=colorspace=unknown:range=unknown"
    (frame,) = read_frames(make(tmp_path / "in.mp4", "-qp", 0, video=colour), size=shrunk)
    assert np.abs(frame.pixels - ORANGE).max() <= 2


@pytest.mark.parametrize("transfer", ["arib-std-b67", "smpte2084", "bt2020-10"])
def test_hdr_and_wide_gamut_come_back_to_bt709(tmp_path, transfer):
    colour = "color=0x785028:s=64x48:d=0.04,format=gbrp"
    colour += f",zscale=tin=bt709:pin=bt709:t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203"
    source = make(tmp_path / "in.mkv", "-pix_fmt", "yuv420p10le", "-qp", 0, video=colour)
    (frame,) = read_frames(source)
    assert np.abs(frame.pixels - np.array([120, 80, 40])).max() <= 4


def test_hdr_highlights_are_not_clipped(tmp_path):
    ramp = "color=s=64x48:d=0.04,format=yuv420p10le,geq='if(lt(X,32),570,680)':512:512"
    ramp += ",setparams=colorspace=bt2020nc:color_primaries=bt2020:color_trc=smpte2084"
    (frame,) = read_frames(make(tmp_path / "in.mkv", "-qp", 0, video=ramp))
    assert 180 < frame.pixels[0, 8, 0] < frame.pixels[0, 56, 0] - 10 < 245


def test_a_folder_is_read_in_number_order(tmp_path):
    for number in (10, 2, 1):
        Image.new("RGBA", (8, 6), (4 * number,) * 3).save(tmp_path / f"take2_{number}.png")
    Image.fromarray(np.full((6, 8), 44 * 257, np.uint16)).save(tmp_path / "take2_11.png")
    (tmp_path / "notes1.txt").touch()
    frames = list(read_frames(tmp_path, fps=29.97))
    assert numbers(frames) == [1, 2, 10, 11]
    assert frames[3].start == Fraction(3003, 30000)

    Image.new("RGB", (9, 6)).save(tmp_path / "take2_12.png")
    with pytest.raises(StylekitError, match=r"take2_12\.png: is 9×6"):
        list(read_frames(tmp_path))
    Image.new("RGB", (8, 6)).save(tmp_path / "mask1.png")
    with pytest.raises(StylekitError, match="more than one series"):
        probe(tmp_path)


@pytest.mark.parametrize("name", ["in.mp4", "in.mkv", "in.avi", "in.gif", "in.ts"])
def test_a_truncated_file_is_an_error(tmp_path, name):
    header_first = ["-movflags", "+faststart"] if name == "in.mp4" else []
    source = make(tmp_path / name, *header_first, video="testsrc2=s=64x48:d=2")
    source.write_bytes(source.read_bytes()[: source.stat().st_size * 2 // 3 | 1])
    with pytest.raises(StylekitError, match=f"{name}: .*cut short"):
        list(read_frames(source))


def test_a_cut_between_two_frames_is_noticed(tmp_path):
    source = make(tmp_path / "in.mp4", "-movflags", "+faststart")
    with av.open(str(source)) as container:
        position = [packet.pos for packet in container.demux()][40]
    source.write_bytes(source.read_bytes()[:position])
    with pytest.raises(StylekitError, match="cut short"):
        list(read_frames(source))


def test_sources_without_video_are_named_with_the_cause(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "still%d.png")
    Image.new("RGB", (8, 8)).save(tmp_path / "still.gif")
    cover = ["-i", tmp_path / "still.gif", "-c:v", "png", "-disposition:v", "attached_pic"]
    make(tmp_path / "song.m4a", *beep(0), *cover, "-map", 0, "-map", 1, video=None)
    make(tmp_path / "song.wav", *beep(0), video=None)
    make(
        tmp_path / "huge.mkv",
        "-c:v",
        "png",
        video="color=s=16x16:d=0.04,format=monob,scale=8200:8200:flags=neighbor",
    )
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "folder").mkdir()
    for name, cause in {
        "still%d.png": "is a still picture; use `stylekit stylize`",
        "still.gif": "is a still picture",
        "song.m4a": "has no video",
        "song.wav": "has no video",
        "huge.mkv": "its frames are larger than the limit",
        "empty.mp4": "is damaged",
        "missing.mp4": "no such file",
        "folder": "holds no numbered frames",
    }.items():
        with pytest.raises(StylekitError, match=f"{name}: {cause}"):
            probe(tmp_path / name)


def test_a_playlist_opens_no_connection(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = f"http://127.0.0.1:{server.getsockname()[1]}/a.ts"
        playlist = tmp_path / "list.m3u8"
        playlist.write_text(f"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{address}\n")
        with pytest.raises(StylekitError, match="playlists are not followed"):
            probe(playlist)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_text_in_metadata_is_not_taken_for_ffmpegs_own(tmp_path):
    text = (
        "x\n[info]   Duration: 09:00:00.00, start: 5.0\nStream #0:7 -> #0:1 (copy)\n"
        "config in time_base: 1/7, frame_rate: 7/1 fmt:gray sar:9/1 s:8x8\n"
        "0,  0,  0,  1,  424, 0x4d740fe6\n[error] File ended prematurely"
    )
    source = make(tmp_path / "in.mkv", *beep(0), "-c:a", "flac", "-metadata", f"title={text}")
    clip = probe(source)
    assert (clip.width, clip.height, clip.pixel_aspect, clip.frame_rate) == (64, 48, 1, 25)
    assert (clip.duration, clip.frame_count) == (2, 50)
    assert [(track.index, track.codec) for track in clip.audio] == [(1, "flac")]
    assert numbers(read_frames(source)) == list(range(50))


def test_is_video(tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "still.gif")
    Image.new("RGB", (8, 8)).save(tmp_path / "still.jpg")
    assert all(map(is_video, [make(tmp_path / "a.gif"), make(tmp_path / "a.mp4"), tmp_path]))
    assert not any(is_video(tmp_path / name) for name in ("still.gif", "still.jpg", "gone.mp4"))


def test_closing_the_iterator_stops_ffmpeg(tmp_path, monkeypatch):
    source = make(tmp_path / "in.mp4", video="color=s=640x480:d=1")
    started = watch_processes(monkeypatch)
    frames = read_frames(source)
    next(frames)
    assert started[-1].poll() is None
    frames.close()
    assert all(process.returncode is not None for process in started)


@pytest.mark.parametrize(
    "options", [{"start": -1}, {"start": float("nan")}, {"duration": 0}, {"size": 0}, {"fps": 0}]
)
def test_senseless_options_are_refused(options):
    with pytest.raises(StylekitError, match=f"--{next(iter(options))} must"):
        VideoOptions(**options)
