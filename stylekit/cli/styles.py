from pathlib import Path
from typing import Annotated

import typer

from stylekit.catalog import DEFAULT_STYLE, STYLES
from stylekit.cli import options
from stylekit.cli.console import say
from stylekit.errors import StylekitError

PREVIEW_SIDE = 640


def styles(
    preview: Annotated[
        Path | None, typer.Option(help="Make one sheet of every style on this picture.")
    ] = None,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The sheet's file.")] = None,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """List the built-in styles."""
    if preview is None:
        if output:
            raise StylekitError(f"{output}: -o goes with --preview PHOTO")
        for name, source in STYLES.items():
            say(f"{name:18}{source}{' (default)' if name == DEFAULT_STYLE else ''}")
        return
    from stylekit.files import check_output
    from stylekit.media.pictures import Picture, output_format, read_pixels, write_picture
    from stylekit.pixels import as_bytes
    from stylekit.render.sheet import contact_sheet

    pixels = as_bytes(read_pixels(preview))
    output = output or preview.with_name(f"{preview.stem}-styles.jpg")
    output_format(output)
    check_output(output, [preview], force=force)

    from stylekit import Stylizer

    pictures = {"original": Stylizer(strength=0, size=PREVIEW_SIDE, device=device)(pixels)}
    pictures |= {name: Stylizer(name, size=PREVIEW_SIDE, device=device)(pixels) for name in STYLES}
    write_picture(output, Picture([contact_sheet(pictures, columns=4)]), stamp="styles")
    say(output)
