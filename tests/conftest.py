import os
import signal
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import settings
from PIL import Image

ROOT = Path(__file__).parent.parent

settings.register_profile("quick", max_examples=15, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The development data beside the checkout. Only CI insists on it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{folder} is missing")
    return folder


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


def _example(name):
    pixels = np.array(Image.open(ROOT / "examples" / name))
    pixels.flags.writeable = False  # Nothing may change its input.
    return pixels


@pytest.fixture(scope="session")
def cat():
    return _example("cat.jpg")


@pytest.fixture(scope="session")
def coffee():
    return _example("coffee.jpg")


@pytest.fixture(scope="session")
def vgg():
    from stylekit import StylekitError
    from stylekit.vgg import load_vgg

    try:
        return load_vgg()
    except StylekitError as error:
        pytest.skip(str(error))


class Ran(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def cli(monkeypatch, capsys, tmp_path):
    """Runs the command line in this process, in an empty folder."""
    from stylekit.cli.main import main

    def run(*arguments):
        monkeypatch.setattr("sys.argv", ["stylekit", *map(str, arguments)])
        with pytest.raises(SystemExit) as end:
            main()
        return Ran(end.value.code or 0, *capsys.readouterr())

    monkeypatch.chdir(tmp_path)
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    yield run
    for number, handler in handlers.items():
        signal.signal(number, handler)
