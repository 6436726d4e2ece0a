import threading
import time
import weakref
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from stylekit.errors import StylekitError
from stylekit.media.batch import Job, plan_batch, run, run_batch
from stylekit.media.pictures import read_pixels


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*names, level=10, format="PNG"):
    for path in map(Path, names):
        path.parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (8, 6), (level,) * 3).save(path, format)


def invert(picture):
    return replace(picture, frames=[~frame for frame in picture.frames])


def plan(*inputs, output=None, label="wave", protected=()):
    return plan_batch(list(map(Path, inputs)), output, label, list(map(Path, protected)))


def targets(*inputs, **options):
    return [job.target.as_posix() for job in plan(*inputs, **options)]


def statuses(jobs, transform=invert, settings="a", force=False, quality=95):
    outcomes = run_batch(jobs, transform, settings, force=force, quality=quality)
    return [outcome.status for outcome in outcomes]


def test_default_names():
    make("a.PNG", "wrong.jpg", "bare", "scan.2024")
    assert targets(".") == ["a-wave.PNG", "bare-wave.png", "scan.2024-wave.png", "wrong-wave.png"]
    assert targets("a.PNG", "./a.PNG", label="x:1/y") == ["a-x_1_y.PNG"]


def test_output_is_a_file_or_a_mirrored_folder():
    make("a.png", "album/2024/b.png")
    Path("old.d").mkdir()
    assert targets("a.png", output="b.jpg") == ["b.jpg"]
    for folder in "out", "new.d/", "old.d":
        assert targets("a.png", output=folder) == [f"{folder.rstrip('/')}/a-wave.png"]
    assert targets("a.png", "album", output="out") == ["out/a-wave.png", "out/2024/b-wave.png"]
    assert targets("album") == ["album/2024/b-wave.png"]


@pytest.mark.parametrize(
    ("inputs", "output", "message"),
    [
        (["a.png"], "a.png", "never overwritten"),
        (["a.png"], "style.png", "never overwritten"),
        (["a.png"], "a.txt", "end it in one of"),
        (["a.png", "style.png"], "a.png", "is a file; name a folder"),
        (["empty"], None, "holds no pictures"),
    ],
)
def test_impossible_plans_are_refused(inputs, output, message):
    make("a.png", "style.png")
    Path("empty").mkdir()
    with pytest.raises(StylekitError, match=message):
        plan(*inputs, output=output, protected=["style.png"])


NAMES = st.builds(
    "{}/{}.{}".format,
    st.sampled_from(["x", "y", "out"]),
    st.sampled_from(["a", "A", "a-wave", "é", "e\u0301", "n" * 240, "n" * 241]),
    st.sampled_from(["png", "PNG"]),
)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(NAMES, min_size=1, max_size=10, unique=True), st.sampled_from([None, "out"]))
def test_targets_never_clash_and_ignore_order(names, output):
    options = {"output": output, "protected": ["out/A-wave.png"]}
    jobs = plan(*names, **options)
    folded = {job.target.as_posix().lower().replace("e\u0301", "é") for job in jobs}
    assert len(folded) == len(names)
    assert not folded & {name.lower() for name in [*names, "out/a-wave.png"]}
    assert all(len(job.target.name.encode()) <= 255 for job in jobs)
    assert set(jobs) == set(plan(*reversed(names), **options))


def test_a_linked_style_is_protected():
    make("a.png", "a-wave.png")
    Path("style.png").symlink_to("a-wave.png")
    assert targets("a.png", protected=["style.png"]) != ["a-wave.png"]


def test_results_are_stylized_only_when_asked_for():
    make("a.png")
    jobs = plan(".")
    assert statuses(jobs) == ["written"]
    assert (read_pixels(Path("a-wave.png")) == 245).all()
    assert plan(".") == plan("a-wave.png", "a.png") == jobs
    assert targets(".", label="ink") == ["a-ink.png"]
    assert targets("a-wave.png") == ["a-wave-wave.png"]


def test_only_the_same_recipe_passes_for_done():
    make("a.png")
    jobs = plan("a.png")
    assert statuses(jobs) + statuses(jobs) == ["written", "already done"]
    assert statuses(jobs, settings="b") + statuses(jobs, quality=80) == ["failed", "failed"]
    assert statuses([Job(Path("a.png").rename("b.png"), jobs[0].target)]) == ["already done"]
    make("a.png", level=20)
    assert statuses(jobs) + statuses(jobs, force=True) == ["failed", "written"]
    assert (read_pixels(jobs[0].target) == 235).all()


def test_failures_are_named_and_do_not_stop_the_rest():
    make("taken.png", "taken-wave.png", "good.png")
    make("refused.png", level=0)
    Path("bad.png").write_text("text")

    def transform(picture):
        if not picture.pixels.any():
            raise StylekitError("is too dark")
        return invert(picture)

    jobs = plan("bad.png", "gone.png", "taken.png", "refused.png", "good.png")
    errors = [each.error for each in run_batch(jobs, transform, "", force=False, quality=95)]
    assert errors[0].startswith("bad.png: is not a")
    assert errors[1:] == [
        "gone.png: no such file",
        "taken-wave.png: already exists; pass --force to replace it",
        "refused.png: is too dark",
        None,
    ]
    assert (read_pixels(Path("taken-wave.png")) == 10).all()


def test_a_format_that_cannot_hold_the_result_fails_before_the_work():
    Image.new("RGBA", (4, 4)).save("a.png")
    assert statuses(plan("a.png", output="a.jpg"), pytest.fail) == ["failed"]


def test_an_interrupted_batch_is_finished_by_running_it_again():
    make("a.png", "b.png", "d.png")
    make("c.png", level=0)

    def interrupted(picture):
        if not picture.pixels.any():
            raise KeyboardInterrupt
        return invert(picture)

    with pytest.raises(KeyboardInterrupt):
        statuses(plan(".", output="out"), interrupted)
    assert sorted(path.name for path in Path("out").iterdir()) == ["a-wave.png", "b-wave.png"]
    assert statuses(plan(".", output="out")) == ["already done"] * 2 + ["written"] * 2


def test_reading_and_writing_overlap_the_work(monkeypatch):
    make("a.png", "b.png", "c.png")
    reads, writes, steps = threading.Semaphore(0), threading.Semaphore(0), iter(range(3))
    read, write = run.read_picture, run.write_picture
    monkeypatch.setattr(run, "read_picture", lambda path: reads.release() or read(path))
    monkeypatch.setattr(run, "write_picture", lambda *a, **k: writes.release() or write(*a, **k))

    def transform(picture):
        step = next(steps)
        assert threading.current_thread() is threading.main_thread()
        assert step == 2 or reads.acquire(timeout=10)
        assert step == 0 or writes.acquire(timeout=10)
        return picture

    outcomes = run_batch(plan("."), transform, "", force=False, quality=95)
    assert reads.acquire(timeout=10)
    assert [outcome.status for outcome in outcomes] == ["written"] * 3


@pytest.mark.parametrize(("limit", "most"), [(48, 3), (47, 1)])
def test_few_pictures_are_in_memory_and_a_large_one_is_alone(monkeypatch, limit, most):
    make(*(f"{index}.png" for index in range(6)))
    monkeypatch.setattr(run, "MAX_OVERLAPPED_PIXELS", limit)
    arrays, counts, read = [], [], run.read_picture

    def tracked(picture):
        arrays.append(weakref.ref(picture.pixels))
        return picture

    def transform(picture):
        time.sleep(0.02)  # time for a reader to run ahead
        counts.append(sum(array() is not None for array in arrays))
        return tracked(invert(picture))

    monkeypatch.setattr(run, "read_picture", lambda path: tracked(read(path)))
    assert statuses(plan("."), transform) == ["written"] * 6
    assert max(counts) <= most
    assert np.array_equal(read_pixels(Path("5-wave.png")), np.full((6, 8, 3), 245))
