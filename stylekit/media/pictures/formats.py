"""The file formats: how each is recognised, and what it can hold."""

import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Format:
    name: str  # as Pillow spells it
    extensions: tuple[str, ...]  # the usual one first
    signature: bytes  # a pattern for the first bytes
    max_side: int = 2**31 - 1
    transparency: bool = True
    animation: bool = False
    deep: bool = False  # written with more than 8 bits a channel


FORMATS = (
    Format("JPEG", (".jpg", ".jpeg", ".jpe", ".jfif"), rb"\xff\xd8\xff", 65500, transparency=False),
    Format("PNG", (".png", ".apng"), rb"\x89PNG", animation=True, deep=True),
    Format("WEBP", (".webp",), rb"RIFF....WEBP", 16383, animation=True),
    Format("TIFF", (".tif", ".tiff"), rb"II[*+]\x00|MM\x00[*+]", deep=True),
    Format("BMP", (".bmp",), rb"BM.{13}\x00\x00\x00"),
    Format("GIF", (".gif",), rb"GIF8[79]a", 65535, animation=True),
    Format("AVIF", (".avif",), rb"....ftyp(....){0,8}avi[fs]", 32768, animation=True),
    Format("HEIF", (".heic", ".heif", ".hif"), rb"....ftyp(he[iv][cxms]|m[is]f1)", deep=True),
)
BY_EXTENSION = {extension: format for format in FORMATS for extension in format.extensions}
NAMES = "JPEG, PNG, WebP, TIFF, BMP, GIF, AVIF or HEIC"

# Most raw files look like a TIFF whose first page is a thumbnail.
RAW_EXTENSIONS = re.compile(r"\.(3fr|arw|cr[23]|dng|erf|iiq|nef|nrw|orf|pef|raf|rw2|sr[2w])", re.I)
VIDEO_SIGNATURE = re.compile(
    rb"....(ftyp|moov|mdat|wide)|\x1aE\xdf\xa3|RIFF....AVI |FLV\x01|OggS|\x00\x00\x01[\xb3\xba]"
    rb"|0&\xb2u|(....)?G.{187,191}G",
    re.DOTALL,
)


def read_head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(256)


def identify(head: bytes) -> Format | None:
    return next((each for each in FORMATS if re.match(each.signature, head, re.DOTALL)), None)


def sniff(path: Path) -> Format | None:
    """The format by content, whatever the name says; None for anything else or unreadable."""
    try:
        return identify(read_head(path)) if path.is_file() else None
    except OSError:
        return None
