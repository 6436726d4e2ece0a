"""What every training command shows and guards: settings, progress, previews and Ctrl-C."""

import signal
import threading
from collections.abc import Callable, Iterable
from dataclasses import fields, replace
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import typer

from stylekit.cli.console import notify, progress_bar, say
from stylekit.errors import StylekitError

if TYPE_CHECKING:
    from stylekit.training.lesson import Lesson
    from stylekit.training.loop import Report, Run

R = TypeVar("R")
NAMED_SKIPS = 10


def adjust(recipe: R, **given: Any) -> R:
    """`recipe`, with the options that the user gave."""
    given = {k: v.value if isinstance(v, Enum) else v for k, v in given.items() if v is not None}
    if unknown := sorted(given.keys() - {field.name for field in fields(recipe)}):  # type: ignore[arg-type]
        raise StylekitError(f"--{unknown[0].replace('_', '-')} does not apply to this preset")
    return replace(recipe, **given)  # type: ignore[type-var]


def supervise(
    make_lesson: Callable[[], "Lesson"],
    run: "Run",
    inputs: Iterable[Path | None],
    leads: bool = True,
) -> None:
    """Only the process that `leads` prints and writes."""
    import torch

    from stylekit.files import check_output
    from stylekit.media.pictures import Picture, read_stamp, write_picture
    from stylekit.training.data import PREVIEW_ENDING, PREVIEW_STAMP
    from stylekit.training.loop import train

    if run.output.suffix != ".safetensors":
        raise StylekitError(f"{run.output}: end a model's name in .safetensors")
    preview = run.output.with_name(run.output.stem + PREVIEW_ENDING)
    kept = [path for path in inputs if path]
    check_output(run.output, kept, force=run.restart)
    check_output(preview, kept, force=run.restart or read_stamp(preview) == PREVIEW_STAMP)
    torch.manual_seed(run.seed)
    lesson, stop, skipped = make_lesson(), threading.Event(), set[str]()

    def interrupt(number: int, _: object) -> None:
        stop.set()
        signal.signal(number, signal.SIG_DFL)  # A second one ends the run at once.

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, interrupt)
    if leads and run.checkpoint.exists() and not run.restart:
        notify(f"found {run.checkpoint}")
    with progress_bar(leads) as bar:
        task = bar.add_task("starting", total=1)

        def show(report: "Report") -> None:
            status = f"step {report.step}, loss {report.loss:.3f}"
            bar.update(task, completed=report.progress, description=status)
            for reason in sorted(report.skipped - skipped)[: max(0, NAMED_SKIPS - len(skipped))]:
                notify(f"skipped {reason}")
            skipped.update(report.skipped)
            if report.preview is not None:
                write_picture(preview, Picture([report.preview]), stamp=PREVIEW_STAMP)
            if report.saved and bar.disable:
                notify(f"{report.progress:.0%}, {status}")

        finished = train(lesson, run, show, stop.is_set)
    if skipped:
        notify(f"skipped {len(skipped)} unreadable {'file' if len(skipped) == 1 else 'files'}")
    if leads and finished:
        say(run.output)
    elif leads:
        notify("stopped; run the same command to go on")
    raise typer.Exit(0 if finished else 130)
