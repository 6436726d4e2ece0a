import numpy as np
import pytest
from PIL import Image

from stylekit import Stylizer
from tests.media.video_tools import make
from tests.tools import gap


@pytest.mark.parametrize("look", ["trained", "picture", "photo"])
def test_onnx_runtime_paints_as_stylekit_does_at_any_size(cli, look, cat, examples):
    runtime = pytest.importorskip("onnxruntime")
    style, photo = "mosaic" if look == "trained" else examples / "coffee.jpg", look == "photo"
    assert cli("export", "-s", style, "-o", "s.onnx", *["--photo"] * photo).status == 0
    session = runtime.InferenceSession("s.onnx")
    assert session.get_inputs()[0].shape == [1, 3, "height", "width"]
    paint = Stylizer(style, photo, native=True, precision="fp32")
    for pixels in (cat[:250, :333], cat[:64, :48], np.tile(cat[:20], (1, 3, 1))):
        (result,) = session.run(None, {"image": pixels.transpose(2, 0, 1)[None] / np.float32(255)})
        assert gap(255 * result[0].transpose(1, 2, 0), paint(pixels)).mean() < (3 if photo else 1)


@pytest.mark.parametrize("content", ["cat.png", "cat.mkv"])
def test_ffmpeg_applies_the_lut_as_stylekit_grades(cli, content, cat, examples):
    Image.fromarray(cat).save("cat.png")
    make("cat.mkv", "-loop", 1, "-i", "cat.png", "-frames", 3, "-c:v", "ffv1", video=None)
    look = examples / "rocket.jpg"
    assert cli("export", "-s", look, "--photo", "--content", content, "-o", "a.cube").status == 0
    make("graded.png", "-i", "cat.png", "-vf", "lut3d=a.cube", video=None)
    wanted = Stylizer(look, photo=True)(cat)
    assert gap(wanted, Image.open("graded.png")).mean() < 0.2 * gap(wanted, cat).mean()


def test_a_lut_needs_something_to_be_fitted_on(cli, examples):
    assert "--content" in cli("export", "-s", examples / "cat.jpg", "--photo", "-o", "a.cube").err
