import os
import select
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from stylekit.errors import StylekitError
from stylekit.media.video import read_frames
from stylekit.media.video import render as render_module
from tests.media.video_tools import (
    Counting,
    beep,
    beep_time,
    make,
    make_uneven,
    read,
    render,
    watch_processes,
)

ROOT = Path(__file__).parents[2]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """Long enough that resuming seeks."""
    fast = make_uneven(tmp_path_factory.mktemp("resume") / "fast.mp4")
    inputs = ["-itsscale", 5, "-i", fast, *beep(1), "-c:v", "copy"]
    return make(fast.with_name("in.mp4"), *inputs, video=None)


class Stopped(Counting):
    """Calls `stop` at frame 38."""

    def __init__(self, stop):
        super().__init__()
        self.stop = stop

    def __call__(self, frames):
        if self.count == 38:
            self.stop()
        return super().__call__(frames)


def press_ctrl_c():
    raise KeyboardInterrupt


def render_until(stop, source, target, **options):
    """Render in segments of ten frames, and call `stop` once two or three are safe."""
    clock = type("Clock", (), {"monotonic": staticmethod(lambda: painter.count)})
    painter = Stopped(stop)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(render_module, "time", clock)
        patch.setattr(render_module, "SEGMENT_SECONDS", 10)
        render(source, target, painter, **options)


def interrupt(source, target, **options):
    with pytest.raises(KeyboardInterrupt):
        render_until(press_ctrl_c, source, target, **options)
    assert not target.exists()


def assert_whole(source, target):
    result = read(target)
    assert result.numbers(row=4) == result.numbers(row=40) == list(range(50))
    assert result.times == read(source).times
    assert beep_time(target) == pytest.approx(1, abs=0.003)
    assert list(target.parent.iterdir()) == [target]


def run_python(code, *paths, **keywords):
    prelude = "import os, sys; from tests.media.test_video_resume import *\n"
    prelude += "source, target = map(Path, sys.argv[1:])\n"
    return subprocess.run([sys.executable, "-c", prelude + code, *paths], cwd=ROOT, **keywords)


def test_ctrl_c_leaves_no_process_and_the_same_call_goes_on(tmp_path, monkeypatch, source):
    started, threads = watch_processes(monkeypatch), threading.active_count()
    interrupt(source, tmp_path / "out.mp4")
    assert all(process.returncode is not None for process in started)
    assert threading.active_count() == threads

    painter = Counting()
    render(source, tmp_path / "out.mp4", painter)
    assert painter.painted in (20, 30)
    assert_whole(source, tmp_path / "out.mp4")


def test_numbered_frames_and_cuts_resume(tmp_path, source):
    interrupt(source, tmp_path / "frames", start=0.5)
    painter = Counting()
    render(source, tmp_path / "frames", painter, start=0.5)
    frames = [frame.pixels[[4, 40], 0, 0] / 4 for frame in read_frames(tmp_path / "frames")]
    assert [tuple(pair.round()) for pair in frames] == [(n + 3, n) for n in range(47)]
    assert painter.painted <= 27


@posix_only
def test_a_killed_run_leaves_no_process_and_resumes(tmp_path, source):
    # Every ffmpeg inherits one end of this pipe, so the other end closes when the last has gone.
    watched, inherited = os.pipe()
    code = (
        "import functools\n"
        f"subprocess.Popen = functools.partial(subprocess.Popen, pass_fds=[{inherited}])\n"
        "render_until(lambda: os.kill(os.getpid(), 9), source, target)"
    )
    assert run_python(code, source, tmp_path / "out.mp4", pass_fds=[inherited]).returncode == -9
    os.close(inherited)
    assert select.select([watched], [], [], 60)[0]
    os.close(watched)
    assert not (tmp_path / "out.mp4").exists()

    painter = Counting()
    render(source, tmp_path / "out.mp4", painter)
    assert painter.painted in (20, 30)
    assert_whole(source, tmp_path / "out.mp4")


@posix_only
def test_running_out_of_space_while_joining_loses_no_painting(tmp_path, source):
    code = (
        "import resource, functools\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))\n"
        "subprocess.Popen = functools.partial(subprocess.Popen, restore_signals=False)\n"
        "render(source, target, Counting())"
    )
    failed = run_python(code, source, tmp_path / "out.mp4", capture_output=True, text=True)
    assert "out.mp4: cannot be written" in failed.stderr
    assert not (tmp_path / "out.mp4").exists()

    painter = Counting()
    render(source, tmp_path / "out.mp4", painter)
    assert painter.painted == 0
    assert_whole(source, tmp_path / "out.mp4")


@pytest.mark.parametrize("change", ["settings", "options", "source", "segment", "checkpoint"])
def test_stale_or_damaged_work_is_discarded(tmp_path, source, change):
    target = tmp_path / "out.mp4"
    interrupt(source, target)
    if change == "source":
        os.utime(source, ns=(0, source.stat().st_mtime_ns + 10**10))
    for path in tmp_path.glob({"segment": ".*/*.part", "checkpoint": ".*/*.npz"}.get(change, "-")):
        path.write_bytes(path.read_bytes()[:100])
    painter = Counting()
    settings, crf = "other" * (change == "settings"), 18 if change == "options" else None
    if change in ("settings", "options", "source"):
        with pytest.raises(StylekitError, match="unfinished render with other settings"):
            render(source, target, painter, settings=settings, crf=crf)
    render(source, target, painter, settings=settings, crf=crf, force=True)
    assert painter.painted == 50
    assert_whole(source, target)


def test_a_second_run_on_one_target_is_refused(tmp_path, source):
    def run_again():
        with pytest.raises(StylekitError, match="being written by another run"):
            render(source, tmp_path / "out.mp4", settings="other")

    render_until(run_again, source, tmp_path / "out.mp4")
    assert_whole(source, tmp_path / "out.mp4")


@pytest.mark.parametrize(("role", "cause"), [("-crf", "encoding"), ("rawvideo", "reading")])
def test_a_dying_ffmpeg_is_an_error(tmp_path, monkeypatch, role, cause):
    source = make(tmp_path / "in.mp4", "-preset", "ultrafast", video="color=s=640x480:d=2.4")
    started = watch_processes(monkeypatch)

    def kill(done, total):
        if done == 20:
            next(process for process in started if role in process.args).kill()

    with pytest.raises(StylekitError, match=f"{cause} failed: ffmpeg was stopped"):
        render(source, tmp_path / "out.mp4", on_progress=kill)
    assert all(process.returncode is not None for process in started)
    assert list(tmp_path.iterdir()) == [source]


def test_a_truncated_source_leaves_no_output(tmp_path):
    source = make(tmp_path / "in.mkv", video="testsrc2=s=64x48:d=2")
    source.write_bytes(source.read_bytes()[:-2000])
    with pytest.raises(StylekitError, match=r"in\.mkv: .*cut short"):
        render(source, tmp_path / "out.mp4")
    assert list(tmp_path.iterdir()) == [source]


def test_a_file_that_appears_meanwhile_is_not_overwritten(tmp_path, source):
    target = tmp_path / "out.mp4"
    with pytest.raises(StylekitError, match="already exists"):
        render_until(lambda: target.write_text("mine"), source, target)
    assert target.read_text() == "mine"
