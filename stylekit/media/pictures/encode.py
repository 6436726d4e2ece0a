"""One encoder for each format. Pillow is used where it neither drops bits nor costs a copy."""

import struct
from dataclasses import dataclass
from typing import Any, BinaryIO

import cv2
import numpy as np
from PIL import ExifTags, Image

from stylekit.media.pictures.picture import Picture

Tag = ExifTags.Base


@dataclass
class Request:
    picture: Picture  # already at a depth the format holds
    exif: Image.Exif
    quality: int


def encode_jpeg(file: BinaryIO, request: Request) -> None:
    settings = [cv2.IMWRITE_JPEG_QUALITY, request.quality]
    settings += [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    bgr = cv2.cvtColor(request.picture.pixels, cv2.COLOR_RGB2BGR)
    data = cv2.imencode(".jpg", bgr, settings)[1].data
    exif = request.exif.tobytes()
    after_jfif = 4 + int.from_bytes(data[4:6])  # EXIF takes the place of the JFIF segment
    file.write(b"\xff\xd8\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif)
    file.write(data[after_jfif:])


def encode_png(file: BinaryIO, request: Request) -> None:
    import imagecodecs
    from PIL.PngImagePlugin import putchunk

    if len(request.picture.frames) > 1:
        return _save(file, request.picture, "PNG", exif=request.exif.tobytes())
    # Higher levels take several times as long on photographs, to save a few percent.
    data = memoryview(imagecodecs.png_encode(request.picture.pixels, level=2))
    after_header = 33
    file.write(data[:after_header])
    putchunk(file, b"sRGB", b"\x00")
    putchunk(file, b"eXIf", _bare(request.exif))
    file.write(data[after_header:])


def encode_tiff(file: BinaryIO, request: Request) -> None:
    """EXIF is a TIFF without pixels. No library writes both it and 16-bit colour."""
    import imagecodecs

    pixels, tags = request.picture.pixels, request.exif
    height, width, channels = pixels.shape
    tags[Tag.ImageWidth], tags[Tag.ImageLength] = width, height
    tags[Tag.SamplesPerPixel] = channels
    tags[Tag.BitsPerSample] = (8 * pixels.itemsize,) * channels
    tags[Tag.Compression] = 1  # none
    tags[Tag.PhotometricInterpretation] = 2  # RGB
    tags[Tag.InterColorProfile] = imagecodecs.cms_profile("srgb")
    tags[Tag.RowsPerStrip], tags[Tag.StripByteCounts] = height, pixels.nbytes
    tags[Tag.StripOffsets] = 0  # Pillow adds the length of the tags
    if channels == 4:
        tags[Tag.ExtraSamples] = 2  # straight alpha
    file.write(_bare(tags))
    file.write(pixels.astype(pixels.dtype.newbyteorder("<"), copy=False).data)


def encode_bmp(file: BinaryIO, request: Request) -> None:
    pixels = request.picture.pixels
    swap = cv2.COLOR_RGBA2BGRA if pixels.shape[2] == 4 else cv2.COLOR_RGB2BGR
    file.write(cv2.imencode(".bmp", cv2.cvtColor(pixels, swap))[1].data)  # Pillow's has no alpha
    file.write(request.exif[Tag.Software])


def encode_gif(file: BinaryIO, request: Request) -> None:
    picture = request.picture
    options: dict[str, Any] = {"loop": None if picture.loop == 1 else max(picture.loop - 1, 0)}
    if picture.pixels.shape[2] == 4:
        options["disposal"] = 2  # or the last frame shows through this one's holes
    _save(file, picture, "GIF", comment=request.exif[Tag.Software], **options)


def encode_webp(file: BinaryIO, request: Request) -> None:
    _save(file, request.picture, "WEBP", quality=request.quality, exif=request.exif.tobytes())


def encode_avif(file: BinaryIO, request: Request) -> None:
    options = {"quality": request.quality, "subsampling": "4:4:4", "speed": 8}
    _save(file, request.picture, "AVIF", exif=request.exif.tobytes(), **options)


def encode_heif(file: BinaryIO, request: Request) -> None:
    import pillow_heif

    pixels = request.picture.pixels
    height, width, channels = pixels.shape
    mode = "RGBA"[:channels] + (";16" if pixels.dtype == np.uint16 else "")
    options = {"quality": request.quality, "exif": request.exif.tobytes()}
    pillow_heif.encode(mode, (width, height), pixels.data.cast("B"), file, **options)


ENCODERS = {
    "JPEG": encode_jpeg,
    "PNG": encode_png,
    "TIFF": encode_tiff,
    "BMP": encode_bmp,
    "GIF": encode_gif,
    "WEBP": encode_webp,
    "AVIF": encode_avif,
    "HEIF": encode_heif,
}


def _save(file: BinaryIO, picture: Picture, format: str, **options: Any) -> None:
    first, *rest = map(Image.fromarray, picture.frames)
    if rest:
        timing = {"duration": picture.durations, "loop": picture.loop}
        options = {"save_all": True, "append_images": rest} | timing | options
    first.save(file, format, **options)


def _bare(exif: Image.Exif) -> bytes:
    return exif.tobytes().removeprefix(b"Exif\x00\x00")
