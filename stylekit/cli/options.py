"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

from typer import Option

from stylekit.catalog import DEFAULT_STYLE


class Precisions(StrEnum):
    fast = "fast"
    fp32 = "fp32"


class Presets(StrEnum):
    default = "default"
    paper = "paper"


class LossNetworks(StrEnum):
    small = "small"
    vgg = "vgg"


def _look(*names: str, help: str, **more: object) -> object:
    return Option(*names, help=help, rich_help_panel="Look", **more)  # type: ignore[call-overload]


Style = Annotated[
    list[str] | None,
    _look(
        "--style",
        "-s",
        help="A built-in name, a picture or a trained file. Repeat as STYLE:WEIGHT to blend.",
        show_default=DEFAULT_STYLE,
        metavar="STYLE",
    ),
]
Photo = Annotated[bool, _look("--photo", help="Take only the picture's tones and colours.")]
Strength = Annotated[float, _look(help="From 0, the original, to 1.")]
KeepColor = Annotated[bool, _look("--keep-color", help="Keep the original's colours.")]
StrokeSize = Annotated[float, _look(help="Scales the strokes, from 0.25 to 8.")]
Native = Annotated[bool, _look("--native", help="Paint every pixel; strokes keep their size.")]
Mask = Annotated[Path | None, _look(help="A picture that is white where to paint.")]
Size = Annotated[int | None, _look(help="Reduce the longest side to this many pixels.")]
Model = Annotated[Path | None, _look(help="An SCTNet from `stylekit train`, for picture styles.")]
Precision = Annotated[Precisions, Option(help="fast is int8 or fp16, as suits the device.")]
Device = Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")]
Force = Annotated[bool, Option("--force", help="Replace an existing output.")]
Vgg = Annotated[Path | None, Option(help="VGG-16 as a safetensors file, instead of a download.")]

Preset = Annotated[Presets, Option(help="paper is the published recipe.")]
Steps = Annotated[int | None, Option(min=1, help="Stop after this many steps.")]
Minutes = Annotated[float | None, Option(min=0.001, help="Stop after this many minutes.")]
Seed = Annotated[int, Option(min=0, max=2**32 - 1, help="The same seed repeats a run.")]
Start = Annotated[Path | None, Option(help="Go on from this model file's weights.")]
BatchSize = Annotated[int | None, Option(min=1, max=1024, help="Pictures a step.")]
LearningRate = Annotated[float | None, Option(min=0, help="The optimiser's full rate.")]
LossNetwork = Annotated[
    LossNetworks | None, Option(help="What judges the style: small is quick and offline.")
]
ContentTarget = Annotated[
    float | None, Option(min=0.01, max=1, help="Lower keeps more of the photo; higher is bolder.")
]
CcplWeight = Annotated[float | None, Option(min=0, help="The weight of CCPL; 0 turns it off.")]
