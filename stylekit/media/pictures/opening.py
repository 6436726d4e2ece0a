"""Opening a picture's header, and turning whatever goes wrong into one short message."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from PIL import Image, ImageFile

from stylekit.errors import StylekitError
from stylekit.media.pictures import formats
from stylekit.media.pictures.formats import Format

MAX_PIXELS = 300_000_000  # of one picture, or of all an animation's frames together
TOO_LARGE = f"is larger than the limit of {MAX_PIXELS // 10**6} megapixels"

# Set once for the process, because `catch_warnings` is not safe in the batch's threads.
Image.MAX_IMAGE_PIXELS = MAX_PIXELS // 2  # Pillow warns past this and refuses past twice this
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
for library in ("PIL", "imagecodecs", "tifffile"):
    logging.getLogger(library).addHandler(logging.NullHandler())


@contextmanager
def open_picture(path: Path) -> Iterator[ImageFile.ImageFile]:
    """Yield the undecoded picture. Decoding errors in the block become a `StylekitError`."""
    format = _require_format(path)
    try:
        _load_plugin(format)
        with path.open("rb") as file, Image.open(file, formats=[format.name]) as image:
            yield image
    except StylekitError:
        raise
    except Image.DecompressionBombError as error:
        raise StylekitError(f"{path}: {TOO_LARGE}; make it smaller first") from error
    except MemoryError as error:
        raise StylekitError(f"{path}: there is not enough memory to read it") from error
    except Exception as error:  # decoders raise nearly every type on damaged data
        raise StylekitError(
            f"{path}: is damaged, cut short or an unsupported kind of {format.name}"
        ) from error


def count_frames(path: Path, image: Image.Image) -> int:
    """The pages of a TIFF and the extra pictures of an MPO or HEIC are not an animation."""
    if not any(each.animation for each in formats.FORMATS if each.name == image.format):
        return 1
    count = getattr(image, "n_frames", 1)
    if count * image.width * image.height > MAX_PIXELS:
        raise StylekitError(
            f"{path}: with all its {count} frames, {TOO_LARGE}; make it shorter or smaller first"
        )
    return count


def count_pixels(path: Path) -> int:
    """In all frames together, from the header."""
    with open_picture(path) as image:
        return count_frames(path, image) * image.width * image.height


def check_picture(path: Path) -> None:
    """Refuse a file that is no picture or too large, from its header alone."""
    count_pixels(path)


def _require_format(path: Path) -> Format:
    try:
        if path.is_dir():
            raise StylekitError(f"{path}: is a folder, not a picture")
        if not path.stat().st_size:  # true of pipes too, where reading would block
            raise StylekitError(f"{path}: is empty")
        head = formats.read_head(path)
    except FileNotFoundError as error:
        raise StylekitError(f"{path}: no such file") from error
    except OSError as error:
        raise StylekitError(f"{path}: cannot be read: {error.strerror}") from error
    if formats.RAW_EXTENSIONS.fullmatch(path.suffix):
        raise StylekitError(f"{path}: is a camera raw file; export it as TIFF or JPEG first")
    if format := formats.identify(head):
        return format
    if formats.VIDEO_SIGNATURE.match(head):
        raise StylekitError(f"{path}: is a video, not a picture; use `stylekit video` for clips")
    raise StylekitError(f"{path}: is not a {formats.NAMES} picture")


def _load_plugin(format: Format) -> None:
    """Left to itself, Pillow imports all of its plugins to find one."""
    if format.name == "HEIF":
        import_module("pillow_heif").register_heif_opener()
    else:
        name = "WebP" if format.name == "WEBP" else format.name.title()
        import_module(f"PIL.{name}ImagePlugin")
