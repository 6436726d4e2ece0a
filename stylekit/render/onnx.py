"""A style as an ONNX graph with free height and width."""

import importlib.util
import logging
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from stylekit.brush import CELL, Brush
from stylekit.errors import StylekitError
from stylekit.files import atomic_path
from stylekit.painter import APRON
from stylekit.render.choices import Choice, Look
from stylekit.render.controls import temper
from stylekit.render.loading import prepare_brushes
from stylekit.render.on_device import mirrored_positions


class Standalone(nn.Module):
    """(1, 3, H, W) in 0..1 to the same: a native render, with its padding and statistics."""

    def __init__(self, brushes: Sequence[tuple[Brush, float]], look: Look) -> None:
        super().__init__()
        self.brushes = nn.ModuleList(brush for brush, _ in brushes)
        self.shares, self.look = [share for _, share in brushes], look

    def forward(self, image: Tensor) -> Tensor:
        painted = torch.zeros_like(image)
        for brush, share in zip(self.brushes, self.shares, strict=True):
            assert isinstance(brush, Brush)
            painted = painted + share * _paint(brush, image).clamp(0, 1)
        return temper(image, painted, self.look.strength, self.look.keep_color).clamp(0, 1)


def _paint(brush: Brush, image: Tensor) -> Tensor:
    if not brush.margin:
        return brush(image, brush.measure(image), None)
    canvas, marks = image, brush.marks
    for axis in (2, 3):
        side = image.shape[axis]
        length = ((side + CELL - 1) // CELL + 2 * APRON // CELL) * CELL
        places = mirrored_positions(side, APRON, length, image.device)
        canvas = canvas.index_select(axis, places)
        if marks is not None:
            marks = marks.index_select(axis, torch.arange(length) % marks.shape[axis])
    painted = brush(canvas, brush.measure(image), marks)
    for axis in (2, 3):
        painted = painted.index_select(axis, torch.arange(image.shape[axis]) + APRON)
    return painted


def export_onnx(path: Path, choices: Sequence[Choice], look: Look) -> None:
    if importlib.util.find_spec("onnxscript") is None:
        raise StylekitError(f"{path}: ONNX export needs the onnx extra: pip install onnxscript")
    for library in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(library).setLevel(logging.ERROR)
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            Standalone(prepare_brushes(choices, look, torch.device("cpu")), look).eval(),
            (torch.rand(1, 3, 203, 261),),
            input_names=["image"],
            output_names=["painting"],
            dynamic_shapes=({2: "height", 3: "width"},),
            opset_version=18,
            verbose=False,
        )
    assert program is not None
    with atomic_path(path) as draft:
        draft.write_bytes(program.model_proto.SerializeToString())
