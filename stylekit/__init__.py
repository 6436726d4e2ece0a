"""Repaint photos and videos in the style of a picture."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from stylekit.errors import StylekitError

if TYPE_CHECKING:
    from stylekit.render.stylizer import Stylizer
    from stylekit.render.video import VideoStylizer

__version__ = "0.1.0"
__all__ = ["StylekitError", "Stylizer", "VideoStylizer"]

_HOMES = {"Stylizer": "stylekit.render.stylizer", "VideoStylizer": "stylekit.render.video"}


def __getattr__(name: str) -> Any:
    """Import torch only when it is needed, so that `stylekit --help` answers at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'stylekit' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
