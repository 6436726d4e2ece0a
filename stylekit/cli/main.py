"""The `stylekit` command. Each command imports what is heavy only when it runs."""

import gc
import sys
from typing import Annotated

import typer

from stylekit import __version__
from stylekit.cli import export, fit, score, styles, stylize, train, train_single, video
from stylekit.cli.console import complain
from stylekit.errors import StylekitError, is_out_of_memory

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    stylize.stylize,
    video.video,
    styles.styles,
    train_single.train_single,
    train.train,
    score.score,
    export.export,
    fit.fit,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"stylekit {__version__}")
        raise typer.Exit


@app.callback()
def stylekit(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Repaint photos and videos in the style of a picture."""


def main() -> None:
    # Importing torch makes so many objects that collecting among them takes a fifth of its time.
    gc.set_threshold(1_000_000)
    try:
        app(prog_name="stylekit")
    except (StylekitError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        complain(f"{error.filename}: {error.strerror}" if named else str(error))  # type: ignore[union-attr]
        sys.exit(1)
    except (MemoryError, RuntimeError) as error:
        if not is_out_of_memory(error):
            raise
        complain("out of memory; try a smaller --size or --batch, or --device cpu")
        sys.exit(1)
    finally:
        gc.freeze()  # Spares the same search at exit.
