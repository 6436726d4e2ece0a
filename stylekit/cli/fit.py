from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stylekit.cli import options
from stylekit.cli.supervising import adjust, supervise


class Part(StrEnum):
    features = "features"
    enlarger = "enlarger"


def fit(
    part: Annotated[Part, typer.Argument(help="The network to fit.")],
    folders: Annotated[list[Path], typer.Argument(help="Folders of pictures.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .safetensors file to write.")],
    start: options.Start = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    batch: options.BatchSize = None,
    learning_rate: options.LearningRate = None,
    vgg: options.Vgg = None,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """Refit one of stylekit's own helper networks. For contributors."""
    from stylekit.devices import choose_device
    from stylekit.training.data import Pictures
    from stylekit.training.distilling import Distilling, DistillingRecipe
    from stylekit.training.lesson import Lesson
    from stylekit.training.loop import Run
    from stylekit.training.sharpening import Sharpening, SharpeningRecipe

    sources, place = [Pictures.in_folder(folder) for folder in folders], choose_device(device)
    recipe: DistillingRecipe | SharpeningRecipe
    recipe = DistillingRecipe() if part is Part.features else SharpeningRecipe()
    recipe = adjust(recipe, batch=batch, learning_rate=learning_rate)

    def make_lesson() -> Lesson:
        if isinstance(recipe, DistillingRecipe):
            return Distilling(sources, recipe, place, vgg, start)
        return Sharpening(sources, recipe, place, start)

    run = Run(output, steps or (None if minutes else recipe.steps), minutes, seed, force)
    supervise(make_lesson, run, [start, vgg])
