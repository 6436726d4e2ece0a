import json
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from PIL import Image

from stylekit import Stylizer, catalog
from stylekit.modelfile import read_tensors
from tests.tools import gap

OUT = "mine.safetensors"
SMALL = ["--batch", "1", "--crop", "64", "--steps", "2", "-o", OUT]


@pytest.fixture
def folders(cli, examples):
    Path("data/nested").mkdir(parents=True)
    shutil.copy(examples / "cat.jpg", "data/nested")
    return ["--content", "data", "--styles", "data"]


def test_train_single_learns_the_palette_and_skips_bad_files(cli, folders, examples, cat):
    Path("data/broken.jpg").write_bytes(b"no picture")
    ran = cli("train-single", examples / "rocket.jpg", "--content", "data", "--steps", 5, "-o", OUT)
    assert (ran.status, ran.out) == (0, f"{OUT}\n")
    assert "skipped 1 unreadable file" in ran.err
    assert Image.open("mine-preview.jpg").width > 300
    red, _, blue = Stylizer(OUT, native=True)(cat).mean((0, 1))
    assert blue > red
    assert "--force" in cli("train-single", examples / "rocket.jpg", "-o", OUT).err


def test_a_one_pixel_style_trains(cli):
    Image.new("RGB", (1, 1), "red").save("dot.png")
    assert cli("train-single", "dot.png", "--steps", 2).out == "dot.safetensors\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_after_a_signal(cli, examples, number):
    shutil.copy(examples / "cat.jpg", ".")  # So the preview lands among the training pictures.
    arguments = ["train-single", "cat.jpg", "--content", ".", "--steps", "11", "-o", OUT]
    with subprocess.Popen([sys.executable, "-m", "stylekit", *arguments]) as process:
        while not Path(f"{OUT}.checkpoint").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.send_signal(number)
    assert process.returncode in (130, -signal.SIGKILL)
    ran = cli(*arguments)
    assert (ran.status, "found mine" in ran.err) == (0, True)
    assert json.loads(read_tensors(Path(OUT))[1]["training"])["steps"] == 11


def test_the_p2gan_paper_preset_runs(cli, examples, vgg):
    arguments = ["--preset", "paper", "--patch", 12, "--batch", 1, "--steps", 2, "-o", OUT]
    assert cli("train-single", examples / "cat.jpg", *arguments).status == 0
    assert json.loads(read_tensors(Path(OUT))[1]["training"])["learning_rate"] == 5e-4


@pytest.mark.parametrize("photo", [[], ["--photo"]])
def test_sctnet_paper_models_load_through_model(cli, folders, photo, vgg, examples):
    assert cli("train", *folders, *SMALL, "--preset", "paper", *photo).status == 0
    Image.open(examples / "cat.jpg").resize((61, 45)).save("a.png")
    ran = cli("stylize", "a.png", "-s", "a.png", "--model", OUT, "--native", *photo)
    assert Image.open(ran.out.strip()).size == (61, 45)


@pytest.mark.parametrize("photo", [False, True])
def test_fine_tuning_starts_from_the_shipped_look(cli, folders, photo, cat, coffee):
    cli("train", *folders, *SMALL, "--fine-tune", "--loss-network", "small", *["--photo"] * photo)
    tuned, shipped = (
        Stylizer(coffee, photo, True, model=m, precision="fp32")(cat) for m in (OUT, None)
    )
    assert 0 < gap(tuned, shipped).mean() < 5


def test_two_processes_train_one_model(cli, folders):
    arguments = ["train", *folders, *SMALL, "--loss-network", "small", "--device", "cpu"]
    arguments += ["--start", str(catalog.ARTISTIC)]  # torchrun has an option that begins alike.
    cli(*arguments)
    alone = read_tensors(Path(OUT))[0]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", "2"]
    torchrun += [
        "--rdzv-backend",
        "c10d",
        "--rdzv-endpoint",
        "127.0.0.1:0",
        "--local-addr",
        "127.0.0.1",
    ]
    command = [*torchrun, "-m", "--", "stylekit", *arguments, "--force"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (ran.returncode, ran.stdout) == (0, f"{OUT}\n"), ran.stderr
    together = read_tensors(Path(OUT))[0]
    assert not alone["painter.out.bias"].equal(together["painter.out.bias"])


@pytest.mark.parametrize("part", ["features", "enlarger"])
def test_the_helper_networks_can_be_refitted(cli, folders, part, vgg):
    assert cli("fit", part, "data", "--steps", 2, "--batch", 2, "-o", OUT).status == 0
    assert read_tensors(Path(OUT))[1]["kind"] == part
