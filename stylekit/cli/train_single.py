from pathlib import Path
from typing import Annotated

import typer

from stylekit.cli import options
from stylekit.cli.supervising import adjust, supervise
from stylekit.errors import StylekitError
from stylekit.p2gan.presets import PRESETS, PaperRecipe


def train_single(
    style: Annotated[Path, typer.Argument(help="The picture to learn.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A .safetensors file to write.")
    ] = None,
    content: Annotated[
        Path | None, typer.Option(help="Photos to practise on, instead of generated shapes.")
    ] = None,
    style_size: Annotated[
        int | None,
        typer.Option(min=64, max=2048, help="Learn the picture at the area of a square this wide."),
    ] = None,
    preset: options.Preset = options.Presets.default,
    patch: Annotated[int | None, typer.Option(help="The critic's patch: 9, 12, 15 or 16.")] = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    start: options.Start = None,
    batch: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    content_target: options.ContentTarget = None,
    ccpl_weight: options.CcplWeight = None,
    loss_network: options.LossNetwork = None,
    vgg: options.Vgg = None,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """Learn one picture's strokes (P²-GAN). The same command resumes a stopped run."""
    if patch not in (None, 9, 12, 15, 16):
        raise StylekitError(f"--patch must be 9, 12, 15 or 16, not {patch}")
    recipe = adjust(
        PRESETS[preset](),
        steps=steps,
        style_size=style_size,
        patch=patch,
        batch=batch,
        learning_rate=learning_rate,
        content_target=content_target,
        ccpl_weight=ccpl_weight,
        loss_network=loss_network,
    )
    from stylekit.media.pictures import read_pixels

    pixels = read_pixels(style)

    from stylekit.devices import choose_device
    from stylekit.p2gan.lessons import DefaultLesson, PaperLesson
    from stylekit.training.data import Pictures
    from stylekit.training.loop import Run

    place = choose_device(device)
    photos = Pictures.in_folder(content) if content else Pictures.generated()
    limits = (steps, minutes) if steps or minutes else (recipe.steps, recipe.minutes)
    run = Run(output or style.with_suffix(".safetensors"), *limits, seed, force)
    lesson = PaperLesson if isinstance(recipe, PaperRecipe) else DefaultLesson
    supervise(lambda: lesson(pixels, photos, recipe, place, vgg, start), run, [style, start, vgg])  # type: ignore[arg-type]
