import os
import time
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from stylekit.catalog import DEFAULT_STYLE
from stylekit.cli import options
from stylekit.cli.console import notify, progress_bar, say


def video(
    source: Annotated[Path, typer.Argument(help="A video, or a folder of numbered frames.")],
    style: options.Style = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", help="An .mp4, .mov, .mkv, .webm or .gif, or a folder."),
    ] = None,
    photo: options.Photo = False,
    strength: options.Strength = 1.0,
    keep_color: options.KeepColor = False,
    stroke_size: options.StrokeSize = 1.0,
    native: options.Native = False,
    mask: options.Mask = None,
    size: options.Size = None,
    model: options.Model = None,
    steadiness: Annotated[
        float, typer.Option(min=0, max=1, help="0 paints each frame on its own.")
    ] = 1.0,
    start: Annotated[float, typer.Option(help="Begin this many seconds in.")] = 0.0,
    duration: Annotated[float | None, typer.Option(help="Paint this many seconds.")] = None,
    codec: Annotated[str | None, typer.Option(help="h264, h265, vp9, av1 or prores.")] = None,
    crf: Annotated[int | None, typer.Option(help="Lower is better and larger.")] = None,
    fps: Annotated[float | None, typer.Option(help="The rate of numbered frames.")] = None,
    precision: options.Precision = options.Precisions.fast,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """Repaint a video. If it is interrupted, the same command goes on from there."""
    from stylekit.media.video import VideoOptions, check_target, default_target, probe, render_video
    from stylekit.render.choices import Look, choose_styles, fingerprint, input_files, label

    look = Look(photo, native, strength, keep_color, stroke_size, mask, None, model, precision)
    choices = choose_styles(style or DEFAULT_STYLE, look)
    encoding = VideoOptions(start, duration, size, codec, crf, fps)
    clip = probe(source, fps)
    target = Path(output) if output else default_target(source, label(choices))
    inputs = input_files(choices, look)
    if output and output.endswith(("/", os.sep)) and target.suffix:
        target.mkdir(parents=True, exist_ok=True)  # Or its dot would be read as an extension.
    check_target(target, clip, inputs, force=force)

    # Read when torch loads. Its idle threads would otherwise spin while OpenCV and ffmpeg work.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    from stylekit import Stylizer, VideoStylizer

    stylizer = Stylizer(style or DEFAULT_STYLE, **vars(look), device=device)
    with progress_bar() as bar:
        task = bar.add_task("starting", total=None)
        first: list[tuple[int, float]] = []

        def show(done: int, total: int | None) -> None:
            if not first:
                first.append((done, time.monotonic()))
                if done:
                    notify(f"{target}: going on from frame {done}")
            speed = (done - first[0][0]) / max(time.monotonic() - first[0][1], 1e-3)
            bar.update(task, completed=done, total=total, description=f"{speed:.1f} frames/s")

        try:
            render_video(
                clip,
                target,
                VideoStylizer(stylizer, steadiness, clip.fit(size)),
                replace(encoding, hardware=stylizer.renderer.device.type != "cpu"),
                settings=f"{fingerprint(choices, look)} {steadiness}",
                on_progress=show,
                on_notice=notify,
                inputs=inputs,
                force=force,
            )
        except KeyboardInterrupt:
            notify("stopped; run the same command to go on")
            raise
    say(target)
