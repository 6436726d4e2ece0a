from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from stylekit import catalog
from stylekit.cli import options
from stylekit.cli.supervising import adjust, supervise
from stylekit.errors import StylekitError
from stylekit.sctnet.presets import preset_recipe


class Sampling(StrEnum):
    all = "all"
    one = "one"
    range = "range"


def train(
    content: Annotated[Path, typer.Option(help="A folder of photos.")],
    styles: Annotated[Path, typer.Option(help="A folder of paintings or, with --photo, looks.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A .safetensors file to write.")],
    photo: Annotated[bool, typer.Option("--photo", help="Train the photorealistic net.")] = False,
    preset: options.Preset = options.Presets.default,
    fine_tune: Annotated[
        bool, typer.Option("--fine-tune", help="Start from the shipped weights.")
    ] = False,
    start: options.Start = None,
    steps: options.Steps = None,
    minutes: options.Minutes = None,
    seed: options.Seed = 0,
    batch: options.BatchSize = None,
    crop: Annotated[
        int | None, typer.Option(min=64, max=1024, help="The crops' side, a multiple of 16.")
    ] = None,
    learning_rate: options.LearningRate = None,
    content_target: options.ContentTarget = None,
    ccpl_weight: options.CcplWeight = None,
    ccpl_layers: Annotated[
        int | None, typer.Option(min=1, max=4, help="How many of the deepest layers CCPL uses.")
    ] = None,
    ccpl_vectors: Annotated[
        int | None, typer.Option(min=2, max=4096, help="Difference vectors a layer.")
    ] = None,
    ccpl_sampling: Annotated[
        Sampling | None, typer.Option(help="All 8 neighbours, one of them, or one in a range.")
    ] = None,
    loss_network: options.LossNetwork = None,
    vgg: options.Vgg = None,
    device: options.Device = "auto",
    force: options.Force = False,
) -> None:
    """Train a net that takes any picture as its style (SCTNet). Also runs under torchrun."""
    if crop and crop % 16:
        raise StylekitError(f"--crop must be a multiple of 16, not {crop}")
    if fine_tune and (start or preset is options.Presets.paper):
        raise StylekitError("--fine-tune goes with neither --start nor --preset paper")
    if fine_tune:
        start = catalog.PHOTO if photo else catalog.ARTISTIC
    recipe = adjust(
        preset_recipe(preset, photo, fine_tune),
        batch=batch,
        crop=crop,
        learning_rate=learning_rate,
        content_target=content_target,
        ccpl_weight=ccpl_weight,
        ccpl_layers=ccpl_layers,
        ccpl_vectors=ccpl_vectors,
        ccpl_sampling=ccpl_sampling,
        loss_network=loss_network,
    )
    from stylekit.devices import choose_device
    from stylekit.sctnet.lesson import SctLesson
    from stylekit.training.data import Pictures
    from stylekit.training.loop import Run
    from stylekit.training.processes import joined

    folders = Pictures.in_folder(content), Pictures.in_folder(styles)
    run = Run(output, steps or (None if minutes else recipe.steps), minutes, seed, force)
    with joined(choose_device(device)) as (place, rank):
        supervise(
            lambda: SctLesson(*folders, recipe, place, vgg, start), run, [start, vgg], rank == 0
        )
