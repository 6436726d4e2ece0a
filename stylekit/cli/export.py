from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from stylekit.catalog import DEFAULT_STYLE
from stylekit.cli import options
from stylekit.cli.console import say
from stylekit.errors import StylekitError

if TYPE_CHECKING:
    import numpy as np

FITTED_SIDE, FITTED_FRAMES = 512, 16


def export(
    output: Annotated[Path, typer.Option("--output", "-o", help="An .onnx or a .cube file.")],
    style: options.Style = None,
    photo: options.Photo = False,
    content: Annotated[
        Path | None, typer.Option(help="The picture or clip that a .cube is fitted on.")
    ] = None,
    strength: options.Strength = 1.0,
    keep_color: options.KeepColor = False,
    model: options.Model = None,
    force: options.Force = False,
) -> None:
    """Write a style as an ONNX model, or a --photo look as a .cube LUT."""
    from stylekit.files import check_output
    from stylekit.render.choices import Look, choose_styles, input_files

    kind = output.suffix.lower()
    if kind not in (".onnx", ".cube"):
        raise StylekitError(f"{output}: end the name in .onnx, or in .cube for a --photo look")
    if kind == ".cube" and not (photo and content):
        raise StylekitError(f"{output}: a LUT needs --photo, and --content to be fitted on")
    look = Look(photo, kind == ".onnx", strength, keep_color, model=model)
    choices = choose_styles(style or DEFAULT_STYLE, look)
    check_output(output, [*input_files(choices, look), *filter(None, [content])], force=force)
    if kind == ".cube" and content:
        from stylekit import Stylizer
        from stylekit.render.lut import fit_lut, write_cube

        grade = Stylizer(style or DEFAULT_STYLE, **vars(look))
        write_cube(output, fit_lut((frame, grade(frame)) for frame in _samples(content)))
    else:
        from stylekit.render.onnx import export_onnx

        export_onnx(output, choices, look)
    say(output)


def _samples(content: Path) -> list["np.ndarray"]:
    """The picture, or frames from all through the clip, reduced."""
    from stylekit.media.pictures import read_pixels
    from stylekit.media.video import is_video, probe, read_frames
    from stylekit.pixels import visible_part
    from stylekit.resizing import resize, size_of, within

    if not is_video(content):
        pixels = visible_part(read_pixels(content))
        return [resize(pixels, within(size_of(pixels), FITTED_SIDE))]
    every = max(1, (probe(content).frame_count or 30 * FITTED_FRAMES) // FITTED_FRAMES)
    return [
        frame.pixels for frame in islice(read_frames(content, size=FITTED_SIDE), 0, None, every)
    ]
