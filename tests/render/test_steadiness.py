import cv2
import numpy as np
import pytest

from stylekit import StylekitError, Stylizer, VideoStylizer
from tests.tools import gap, pan


@pytest.fixture(scope="module", params=["trained", "picture"])
def paint(request, coffee):
    return Stylizer(coffee if request.param == "picture" else "starry-night", native=True)


def test_steadiness_0_paints_each_frame_on_its_own(paint, cat):
    frames = pan(cat, 3)
    assert gap(np.array(VideoStylizer(paint, 0)(frames)), [paint(f) for f in frames]).max() <= 1


def test_strokes_move_with_a_pan_and_stay_sharp(paint, cat):
    frames = pan(cat, 20)
    steady, plain = (VideoStylizer(paint, steadiness)(frames) for steadiness in (1, 0))
    slips = [gap(clip[-1][:, 30:-33], clip[-2][:, 33:-30]).mean() for clip in (steady, plain)]
    assert slips[0] < 0.4 * slips[1]
    detail = [cv2.Laplacian(clip[-1], cv2.CV_32F).std() for clip in (steady, plain)]
    assert detail[0] > 0.8 * detail[1]


def test_a_cut_leaves_nothing_behind(paint, cat, coffee):
    shot = pan(coffee, 2)
    after_cut = VideoStylizer(paint)(pan(cat, 4) + shot)[4:]
    assert gap(np.array(after_cut), VideoStylizer(paint)(shot)).max() <= 1


def test_a_moving_object_leaves_no_trail(paint, cat):
    frames = pan(cat, 8, step=0)
    for number, frame in enumerate(frames):
        frame[60:100, 20 * number : 20 * number + 30] = 255
    steady, plain = (VideoStylizer(paint, steadiness)(frames)[-1] for steadiness in (1, 0))
    just_left = np.s_[64:96, 100:134]
    assert abs(steady[just_left].mean() - plain[just_left].mean()) < 20


def test_a_restored_state_goes_on_exactly(paint, cat):
    frames = pan(cat, 6)
    first, second = VideoStylizer(paint), VideoStylizer(paint)
    first(frames[:3])
    second.restore({name: np.array(value) for name, value in first.state().items()})
    assert np.array_equal(second(frames[3:]), first(frames[3:]))


def test_photo_mode_holds_its_grade_when_something_enters(cat, coffee):
    frames = pan(cat, 2, step=0)
    frames[1][:50, :50] = 255
    grade = Stylizer(coffee, photo=True)
    jumps = [gap(*VideoStylizer(grade, amount)(frames))[90:, 120:].mean() for amount in (1, 0)]
    assert jumps[0] < 0.6 * jumps[1]


@pytest.mark.parametrize("size", [(1, 1), (2, 700), (33, 17)])
def test_tiny_frames_work(paint, size):
    frames = list(np.random.default_rng(0).integers(100, 103, (3, *size, 3), np.uint8))
    assert np.shape(VideoStylizer(paint)(frames)) == np.shape(frames)


def test_frames_of_another_size_are_refused(paint, cat):
    with pytest.raises(StylekitError, match="one size"):
        VideoStylizer(paint)([cat, cat[1:]])
