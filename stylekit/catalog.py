"""The shipped models, by name. Imports nothing heavy, so `styles` answers at once."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it beside.
WEIGHTS = _PACKAGE / "weights" if (_PACKAGE / "weights").is_dir() else _PACKAGE.parent / "weights"

FEATURES = WEIGHTS / "features.safetensors"
ENLARGER = WEIGHTS / "enlarger.safetensors"
ARTISTIC = WEIGHTS / "sctnet-artistic.safetensors"
PHOTO = WEIGHTS / "sctnet-photo.safetensors"

DEFAULT_STYLE = "starry-night"
STYLES = {
    "starry-night": "Vincent van Gogh, The Starry Night (1889)",
    "great-wave": "Katsushika Hokusai, The Great Wave off Kanagawa (c. 1831)",
    "woman-with-a-hat": "Henri Matisse, Woman with a Hat (1905)",
    "the-scream": "Edvard Munch, The Scream (1893)",
    "composition-vii": "Wassily Kandinsky, Composition VII (1913)",
    "glacier-woodcut": "Félix Vallotton, Glacier (1892)",
    "ink-sketch": "Vincent van Gogh, Rocky Ground at Montmajour (1888)",
    "mosaic": "Emperor Justinian, San Vitale, Ravenna (c. 547)",
    "metzinger": "Robert Delaunay, Portrait de Metzinger (1906)",
}


def style_path(name: str) -> Path:
    return WEIGHTS / "styles" / f"{name}.safetensors"
