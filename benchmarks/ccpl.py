"""The CCPL paper's claim: two equal SCTNet runs, with and without it, painted frame by frame."""

import tempfile
from pathlib import Path

import typer

from benchmarks.common import REFERENCE, SHARED, compare, mean, scorer, stylekit
from stylekit import Stylizer
from stylekit.media.video import read_frames

KEYS = ("warp_1", "warp_10", "style", "content")


def main(context: typer.Context, keep: Path | None = None) -> None:
    """Other options go to `stylekit train`. Models found in `keep` are not trained again."""
    data, style = SHARED / "data", REFERENCE / "microast" / "styles" / "starry-night.jpg"
    with tempfile.TemporaryDirectory() as scratch:
        models = [(keep or Path(scratch)) / f"{name}-ccpl.safetensors" for name in ("with", "no")]
        for model, weight in zip(models, ([], ["--ccpl-weight", 0]), strict=True):
            if not model.exists():
                folders = ["--content", data / "photos", "--styles", data / "paintings"]
                stylekit("train", *folders, "-o", model, *context.args, *weight)
        for clip in ("static_person", "pan_paraglider"):
            frames = [f.pixels for f in read_frames(data / "clips" / f"{clip}.mp4", duration=1)]
            scores = []
            for model in models:
                paint = Stylizer(style, native=True, model=model)
                pairs = ((paint(frame), frame) for frame in frames)
                scores.append(mean([scorer(style).frames(pairs, len(frames))], KEYS))
            compare(f"{clip}: with / without", *scores)


if __name__ == "__main__":
    app = typer.Typer(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
    app.command(context_settings=app.info.context_settings)(main)
    app()
