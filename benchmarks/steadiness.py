"""Warp error against the rivals' clips, and what steadiness costs in style and content."""

import tempfile
from pathlib import Path

import typer

from benchmarks.common import REFERENCE, SHARED, compare, mean, scorer, stylekit

WARP, LOOK = ("warp_1", "warp_10"), ("style", "content")


def main(keep: Path | None = None) -> None:
    """`keep` is a folder for the results."""
    with tempfile.TemporaryDirectory() as scratch:
        for rival in sorted(REFERENCE.glob("*/*--*.mp4")):
            method, (clip, name) = rival.parent.name, rival.stem.split("--")
            source = SHARED / "data" / "clips" / f"{clip}.mp4"
            picture = rival.parent / "styles" / f"{name}.jpg"
            style, scores = name if method == "p2gan" else picture, []
            for steadiness in (1, 0):
                result = (keep or Path(scratch)) / f"{method}-{clip}-{steadiness}.mp4"
                options = ["--native", "--crf", 20, "--steadiness", steadiness, "--force"]
                stylekit("video", source, "-s", style, "-o", result, *options)
                scores.append(scorer(picture).clip(result, source))
            theirs = scorer(picture).clip(rival, source)
            compare(f"{clip}: ours / {method}", mean(scores[:1], WARP), mean([theirs], WARP))
            compare(
                "  steadiness 1 / 0", mean(scores[:1], LOOK + WARP), mean(scores[1:], LOOK + WARP)
            )


if __name__ == "__main__":
    typer.run(main)
