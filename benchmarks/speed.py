"""Every feature's speed, through the API and the command line, beside JohnsonNet in one run."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from PIL import Image

from benchmarks.common import ROOT
from benchmarks.timing import baseline, hardware, multiply_adds, peak_rate, process, seconds
from stylekit import Stylizer, VideoStylizer, catalog
from stylekit.brush import PainterBrush
from stylekit.devices import choose_device
from stylekit.resizing import Size

PHOTO, STYLE = ROOT / "examples" / "astronaut.jpg", ROOT / "examples" / "coffee.jpg"
SMALL, SQUARE, HD, FULL_HD, UHD = (256, 256), (1024, 1024), (1280, 720), (1920, 1080), (3840, 2160)
CLIP_FRAMES = 150
METHODS: dict[str, dict] = {
    "P²-GAN": {"style": catalog.DEFAULT_STYLE},
    "SCTNet": {"style": STYLE},
}


def picture(size: Size) -> np.ndarray:
    """The example photo at `size`, with a camera's grain, so that codecs have real work."""
    pixels = cv2.resize(np.array(Image.open(PHOTO)), size, interpolation=cv2.INTER_CUBIC)
    return cv2.add(pixels, np.random.default_rng(0).integers(6, size=pixels.shape, dtype=np.uint8))


def pan(size: Size, count: int) -> list[np.ndarray]:
    wide = picture((size[0] + 3 * count, size[1] + count))
    return [wide[n : n + size[1], 3 * n : 3 * n + size[0]].copy() for n in range(count)]


def row(work: str, size: Size | None, time: float, *notes: str) -> None:
    shape = f"{size[0]}x{size[1]}" if size else ""
    print(
        f"| {work} | {shape} | {1000 * time:.{2 if time < 0.01 else 0}f} | {', '.join(notes)} |",
        flush=True,
    )


def ratio(size: Size, time: float, device: str) -> str:
    return f"{baseline(size, device) / time:.0f} x"


def stills(device: str, _: Path) -> None:
    for size in (SMALL, SQUARE, UHD):
        pixels = picture(size)
        for name, method in METHODS.items():
            for native in (True, False):
                paint = Stylizer(**method, native=native, device=device)
                time = seconds(lambda: paint(pixels))  # noqa: B023
                notes, brush = [ratio(size, time, device)], paint.renderer.engines[0].brush
                if native and isinstance(brush, PainterBrush):
                    rate = multiply_adds(brush.painter) * size[0] * size[1] / time
                    notes.append(f"{rate / peak_rate(device):.0%} of peak")
                row(f"{name}{', native' * native}", size, time, *notes)
        grade = Stylizer(STYLE, photo=True, device=device)
        time = seconds(lambda: grade(pixels))  # noqa: B023
        row("Photo mode", size, time, ratio(size, time, device))
    style = picture((512, 512))
    row("Preparing a new style", (512, 512), seconds(lambda: Stylizer(style, device=device)))


def controls(device: str, _: Path) -> None:
    pixels = picture(SQUARE)
    looks: dict[str, dict] = {
        "strength 0.5": {"strength": 0.5},
        "keep colour": {"keep_color": True},
        "mask": {"mask": pixels[:, :, 0]},
        "stroke size 2": {"stroke_size": 2},
        "blend of two trained styles": {"style": ["starry-night", "great-wave"]},
        "blend of two pictures": {"style": [STYLE, PHOTO]},
        "fp32": {"precision": "fp32"},
    }
    for name, look in looks.items():
        paint = Stylizer(**look, native=True, device=device)
        time = seconds(lambda: paint(pixels))  # noqa: B023
        row(f"Native, {name}", SQUARE, time, ratio(SQUARE, time, device))


def frames(device: str, _: Path) -> None:
    size, count = (HD, 12) if device == "cpu" else (FULL_HD, 96)
    clip = pan(size, count)
    for name, method in (METHODS | {"Photo mode": {"style": STYLE, "photo": True}}).items():
        for steadiness in (0, 1):
            paint = VideoStylizer(Stylizer(**method, native=True, device=device), steadiness, size)
            time = seconds(lambda: paint(clip)) / count  # noqa: B023
            work = f"{name}, video frame, steadiness {steadiness}"
            row(work, size, time, ratio(size, time, device), f"{1 / time:.0f} frames/s")


def command(*arguments: object, repeats: int = 1) -> tuple[float, str]:
    time, memory = process("-m", "stylekit", *arguments, repeats=repeats)
    return time, f"{memory:.0f} MiB"


def commands(device: str, scratch: Path) -> None:
    importing = process("-c", "import torch", repeats=5)[0]
    row("`import torch`", None, importing)
    row("`--help`", None, *command("--help", repeats=3))
    common, source = ["--device", device, "--force"], scratch / "in.jpg"
    looks = {"": [], " -s PICTURE": ["-s", STYLE], " --photo": ["-s", STYLE, "--photo"]}
    for size in (SMALL, (4000, 3000)):
        Image.fromarray(picture(size)).save(source, quality=92)
        for name, look in looks.items():
            # A result that is already there would be skipped, so each run has its own.
            outputs = (scratch / f"{size[0]}{name}-{run}.jpg" for run in range(3))
            time, memory = sorted(
                command("stylize", source, *look, "-o", o, *common) for o in outputs
            )[1]
            row(f"`stylize{name}`", size, time, f"{time / importing:.2f} x the import", memory)
    for size in (UHD, (6000, 4000), (12000, 8000)):
        Image.fromarray(picture(size)).save(source, quality=92)
        row("`stylize --native`", size, *command("stylize", source, "--native", *common))
    (scratch / "album").mkdir()
    for number in range(20):
        Image.fromarray(picture(FULL_HD)).save(scratch / "album" / f"{number}.jpg", quality=92)
    row("`stylize`, 20 files", FULL_HD, *command("stylize", scratch / "album", *common))
    for size in (SMALL, SQUARE):
        Image.fromarray(picture(size)).save(source, quality=92)
        arguments = [source, "--style", STYLE, "--content", source, "--device", device]
        row("`score`", size, *command("score", *arguments))


def videos(device: str, scratch: Path) -> None:
    import imageio_ffmpeg

    for size, count, look in (
        (HD, CLIP_FRAMES, ["--native"]),
        (HD, CLIP_FRAMES, []),
        ((640, 360), CLIP_FRAMES, ["--native"]),
        ((640, 360), 10 * CLIP_FRAMES, ["--native"]),
    ):
        source = scratch / "in.mp4"
        writer = imageio_ffmpeg.write_frames(source, size, fps=30, quality=6, macro_block_size=2)
        writer.send(None)
        for frame in pan(size, CLIP_FRAMES) * (count // CLIP_FRAMES):
            writer.send(frame)
        writer.close()
        time, memory = command("video", source, *look, "--device", device, "--force")
        work = f"`{' '.join(['video', *look])}`, {count} frames"
        row(work, size, time, ratio(size, time / count, device), memory)


def training(device: str, scratch: Path) -> None:
    common = ["--device", device, "--force", "-o", scratch / "model.safetensors"]
    row("`train-single`", None, *command("train-single", STYLE, *common))
    folders = ["--content", PHOTO.parent, "--styles", PHOTO.parent]
    recipe = ["--steps", 20, "--batch", 4, "--crop", 128, "--loss-network", "small"]
    row("`train`, 20 steps of 4 crops", (128, 128), *command("train", *folders, *recipe, *common))


PARTS: dict[str, Callable[[str, Path], None]] = {
    part.__name__: part for part in (stills, controls, frames, commands, videos, training)
}


def main(
    parts: Annotated[list[str] | None, typer.Argument(help=f"Of: {', '.join(PARTS)}.")] = None,
    device: str = "auto",
) -> None:
    device = choose_device(device).type
    peak = peak_rate(device) / 1e9
    print(f"{hardware(device)}; torch {torch.__version__}; peak {peak:.0f} G multiply-adds/s\n")
    print("| Work | Size | ms | |\n|---|---|---|---|")
    for size in (SMALL, HD, SQUARE, UHD) if not parts or "stills" in parts else ():
        row("JohnsonNet", size, baseline(size, device), "1 x")
    with tempfile.TemporaryDirectory() as scratch:
        for part in parts or PARTS:
            PARTS[part](device, Path(scratch))


if __name__ == "__main__":
    typer.run(main)
