import json
from pathlib import Path
from typing import Annotated

import typer

from stylekit.catalog import STYLES
from stylekit.cli import options
from stylekit.cli.console import complain, notify, printable
from stylekit.errors import StylekitError


def score(
    results: Annotated[list[Path], typer.Argument(help="Stylized pictures or clips.")],
    style: Annotated[Path, typer.Option("--style", "-s", help="The style picture.")],
    content: Annotated[Path | None, typer.Option(help="The original picture or clip.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a line.")] = False,
    vgg: options.Vgg = None,
    device: options.Device = "auto",
) -> None:
    """Measure results against their style and original. Lower is better."""
    if str(style) in STYLES and not style.exists():
        raise StylekitError(f"{style}: score needs the painting itself, as a picture file")
    from stylekit.devices import choose_device
    from stylekit.media.pictures import read_pixels
    from stylekit.media.video import is_video
    from stylekit.metrics.scoring import Scorer, read_opaque
    from stylekit.vgg import load_vgg

    style_pixels, place = read_pixels(style), choose_device(device)
    try:
        network = load_vgg(vgg).to(place)
    except StylekitError as error:
        if vgg:
            raise
        network = None
        notify(f"{error}. Without it, style and content are left out.")
    scorer, rows = Scorer(style_pixels, network), {}
    failed = False
    for result in results:
        try:
            if (
                content
                and content.exists()
                and result.exists()
                and is_video(result) != is_video(content)
            ):
                raise StylekitError(
                    f"{result}: it and {content} must both be pictures, or both clips"
                )
            if is_video(result):
                rows[result] = scorer.clip(result, content)
            else:
                rows[result] = scorer.picture(
                    read_opaque(result), read_opaque(content) if content else None
                )
        except StylekitError as error:
            failed = True
            complain(str(error))
        else:
            if as_json:
                print(json.dumps({"file": str(result)} | rows[result]), flush=True)
    if rows and not as_json:
        _print_table(rows)
    raise typer.Exit(int(failed))


def _print_table(rows: dict[Path, dict[str, float | None]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    first = next(iter(rows.values()))
    keys = [key for key in first if any(row[key] is not None for row in rows.values())]
    table = Table(Column("file", overflow="fold"), *keys, box=None)
    for path, row in rows.items():
        table.add_row(printable(path), *("-" if row[k] is None else f"{row[k]:.3f}" for k in keys))
    Console(markup=False, emoji=False).print(table)
