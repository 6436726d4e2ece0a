"""A short mark inside a result, by which a later run knows it."""

import os
import re
from pathlib import Path

from PIL import ExifTags

from stylekit.errors import StylekitError
from stylekit.media.pictures.metadata import header_exif
from stylekit.media.pictures.opening import open_picture

BMP_TAIL_BYTES = 512


def signature(stamp: str | None) -> bytes:
    """The EXIF Software tag. GIF holds it as a comment, and BMP after its pixels."""
    return b"stylekit" if stamp is None else f"stylekit stamp:{stamp}".encode()


def read_stamp(path: Path) -> str | None:
    """The stamp given to `write_picture`; None for any other file. Decodes no pixels."""
    try:
        with open_picture(path) as image:
            if image.format == "GIF":
                text = image.info.get("comment", b"")
            elif image.format == "BMP":
                with path.open("rb") as file:
                    file.seek(max(0, file.seek(0, os.SEEK_END) - BMP_TAIL_BYTES))
                    text = file.read()
            else:
                text = header_exif(image).get(ExifTags.Base.Software, "").encode("latin-1")
            found = re.search(signature("(.*)"), text, re.DOTALL)
            return found[1].decode() if found else None
    except StylekitError:
        return None
