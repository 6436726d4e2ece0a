from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from stylekit.catalog import DEFAULT_STYLE
from stylekit.cli import options
from stylekit.cli.console import complain, notify, progress_bar, say


def stylize(
    inputs: Annotated[list[Path], typer.Argument(help="Pictures, or folders of them.")],
    style: options.Style = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="A file, or a folder for several.")
    ] = None,
    photo: options.Photo = False,
    strength: options.Strength = 1.0,
    keep_color: options.KeepColor = False,
    stroke_size: options.StrokeSize = 1.0,
    native: options.Native = False,
    mask: options.Mask = None,
    size: options.Size = None,
    model: options.Model = None,
    quality: Annotated[int, typer.Option(min=1, max=100, help="Of lossy formats.")] = 95,
    precision: options.Precision = options.Precisions.fast,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """Repaint pictures. Results are named NAME-STYLE.EXT, beside their inputs."""
    from stylekit.media.batch import Status, plan_batch, run_batch
    from stylekit.media.pictures import Picture
    from stylekit.render.choices import Look, choose_styles, fingerprint, input_files, label

    look = Look(photo, native, strength, keep_color, stroke_size, mask, size, model, precision)
    choices = choose_styles(style or DEFAULT_STYLE, look)
    jobs = plan_batch(inputs, output, label(choices), input_files(choices, look))

    def repaint(picture: Picture) -> Picture:
        return replace(picture, frames=repaint_frames(stylizer, picture.frames))

    # The first picture is decoded while torch loads.
    outcomes = run_batch(jobs, repaint, fingerprint(choices, look), force=force, quality=quality)
    from stylekit.render.animation import repaint_frames
    from stylekit.render.stylizer import Stylizer

    stylizer = Stylizer(style or DEFAULT_STYLE, **vars(look), device=device)
    failures = 0
    with progress_bar(len(jobs) > 1) as bar:
        for outcome in bar.track(outcomes, len(jobs), description=f"{len(jobs)} pictures"):
            if outcome.status is Status.FAILED:
                failures += 1
                complain(str(outcome.error))
            elif outcome.status is Status.ALREADY_DONE:
                notify(f"{outcome.job.target}: already done")
            else:
                say(outcome.job.target)
    if failures and len(jobs) > 1:
        notify(f"{failures} of {len(jobs)} pictures failed")
    raise typer.Exit(int(failures > 0))
