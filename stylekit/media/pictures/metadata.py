"""What a result inherits from its source. Only listed tags pass, so no location can."""

import re
from contextlib import suppress
from xml.etree import ElementTree

from PIL import ExifTags, Image, IptcImagePlugin
from PIL.ImageFile import ImageFile

from stylekit.media.pictures.picture import Metadata

Tag = ExifTags.Base
MAIN_TAGS = (
    *(Tag.Make, Tag.Model, Tag.DateTime, Tag.Artist, Tag.Copyright),
    *(Tag.XResolution, Tag.YResolution, Tag.ResolutionUnit),
)
PHOTO_TAGS = (  # these live in the Exif sub-directory
    *(Tag.DateTimeOriginal, Tag.DateTimeDigitized, Tag.SubsecTimeOriginal),
    *(Tag.OffsetTime, Tag.OffsetTimeOriginal, Tag.OffsetTimeDigitized),
    *(Tag.LensMake, Tag.LensModel, Tag.FocalLength, Tag.FocalLengthIn35mmFilm),
    *(Tag.ExposureTime, Tag.FNumber, Tag.ISOSpeedRatings, Tag.ExposureBiasValue),
)
XMP_NAMES = {
    "{http://purl.org/dc/elements/1.1/}creator": Tag.Artist,
    "{http://purl.org/dc/elements/1.1/}rights": Tag.Copyright,
    "{http://ns.adobe.com/tiff/1.0/}Make": Tag.Make,
    "{http://ns.adobe.com/tiff/1.0/}Model": Tag.Model,
    "{http://ns.adobe.com/xap/1.0/}CreateDate": Tag.DateTimeOriginal,
    "{http://ns.adobe.com/photoshop/1.0/}DateCreated": Tag.DateTimeOriginal,
    "{http://ns.adobe.com/exif/1.0/}DateTimeOriginal": Tag.DateTimeOriginal,
}
IPTC_NAMES = {(2, 80): Tag.Artist, (2, 116): Tag.Copyright, (2, 55): Tag.DateTimeOriginal}
PNG_NAMES = {
    "Author": Tag.Artist,
    "Copyright": Tag.Copyright,
    "Creation Time": Tag.DateTimeOriginal,
}
MAX_TEXT_BYTES = 2000  # all the tags together must fit a JPEG's 64 KiB segment


def header_exif(image: Image.Image) -> Image.Exif:
    """The EXIF, empty if it is damaged. A PNG's own `getexif` would decode the pixels."""
    with suppress(Exception):
        return Image.Image.getexif(image)
    return Image.Exif()


def read_metadata(image: ImageFile) -> Metadata:
    """Date, camera, artist and copyright. EXIF wins over XMP, IPTC and PNG text."""
    metadata: Metadata = {}
    for source in (_from_png_text, _from_iptc, _from_xmp, _from_exif):
        with suppress(Exception):  # damaged metadata is no reason to refuse sound pixels
            for tag, value in source(image).items():
                with suppress(Exception):
                    build_exif({tag: value}).tobytes()  # so that writing cannot fail on it later
                    if isinstance(value, bytes):
                        value = value[:MAX_TEXT_BYTES].strip(b" \x00")
                    if value != b"":
                        metadata[tag] = value
    return metadata


def build_exif(metadata: Metadata) -> Image.Exif:
    exif = Image.Exif()
    exif.endian = "<"
    exif.update({tag: value for tag, value in metadata.items() if tag not in PHOTO_TAGS})
    photo = {  # here Pillow would mark bytes as binary, not as text
        tag: value.decode("latin-1") if isinstance(value, bytes) else value
        for tag, value in metadata.items()
        if tag in PHOTO_TAGS
    }
    exif[ExifTags.IFD.Exif] = photo | {Tag.ExifVersion: b"0232", Tag.ColorSpace: 1}  # 1 is sRGB
    return exif


def _from_exif(image: ImageFile) -> Metadata:
    exif = header_exif(image)
    tags: Metadata = {tag: exif[tag] for tag in MAIN_TAGS + PHOTO_TAGS if tag in exif}
    tags |= {tag: v for tag, v in exif.get_ifd(ExifTags.IFD.Exif).items() if tag in PHOTO_TAGS}
    # Pillow reads text as Latin-1 and would write "©" as "?". Bytes pass unchanged.
    return {tag: v.encode("latin-1") if isinstance(v, str) else v for tag, v in tags.items()}


def _from_xmp(image: ImageFile) -> Metadata:
    texts: dict[str, str] = {}
    for element in ElementTree.fromstring(image.info.get("xmp", b"<x/>").rstrip(b"\x00 ")).iter():
        texts |= element.attrib
        if element.tag in XMP_NAMES:
            texts[element.tag] = "; ".join(filter(None, map(str.strip, element.itertext())))
    return _as_tags(texts, XMP_NAMES)


def _from_iptc(image: ImageFile) -> Metadata:
    return _as_tags(IptcImagePlugin.getiptcinfo(image) or {}, IPTC_NAMES)


def _from_png_text(image: ImageFile) -> Metadata:
    return _as_tags(image.info, PNG_NAMES)


def _as_tags(texts: dict, names: dict) -> Metadata:
    tags = {}
    for name, tag in names.items():
        text = texts.get(name, b"")
        text = b"; ".join(text) if isinstance(text, list) else text
        text = text.encode() if isinstance(text, str) else text
        if text := _exif_date(text) if tag == Tag.DateTimeOriginal else text:
            tags[tag] = text
    return tags


def _exif_date(text: bytes) -> bytes:
    date = re.match(rb"(\d{4})[-:]?(\d\d)[-:]?(\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?", text)
    return b"%b:%b:%b %b:%b:%b" % date.groups(b"00") if date else b""
