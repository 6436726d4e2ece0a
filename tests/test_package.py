import shutil
import subprocess
import sys

import pytest

from tests.conftest import ROOT


@pytest.mark.parametrize("arguments", [["--help"], ["styles"], ["train", "--help"]])
def test_quick_answers_do_not_import_torch(arguments):
    command = [sys.executable, "-X", "importtime", "-m", "stylekit", *arguments]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "typer" in ran.stderr
    assert " torch" not in ran.stderr


def test_a_wheel_paints_outside_the_checkout(tmp_path, examples):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    shutil.unpack_archive(next(tmp_path.glob("*.whl")), tmp_path, "zip")
    script = (
        "import stylekit.catalog, stylekit.cli.main as c; print(stylekit.catalog.WEIGHTS); c.main()"
    )
    command = [sys.executable, "-c", script, "stylize", examples / "cat.jpg", "-o", "out.png"]
    ran = subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True)
    assert ran.stdout.split() == [str(tmp_path / "stylekit" / "weights"), "out.png"]
