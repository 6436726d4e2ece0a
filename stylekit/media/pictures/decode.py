"""From an open picture to an upright sRGB array."""

import re
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image, ImageFile

from stylekit.media.pictures.colour import bands, profile_of_primaries, to_srgb
from stylekit.media.pictures.metadata import header_exif

Tag = ExifTags.Base


def from_pil(image: Image.Image) -> np.ndarray:
    """An image of any mode as upright sRGB: H×W×3, or ×4 with straight alpha; uint8 or uint16."""
    image.load()  # first, because Pillow turns a TIFF upright while loading it
    space = "gray" if Image.getmodebase(image.mode) == "L" and image.mode != "PA" else "rgb"
    if image.mode == "CMYK":
        samples, space = _to_array(image, "CMYK"), "cmyk"
    elif image.mode[0] in "IF":
        samples = _deep_grey(image)
    else:
        mode = ("L" if space == "gray" else "RGB") + ("A" if image.has_transparency_data else "")
        samples = _to_array(image, mode)
    return _finish(samples, space, image)


def decode_still(path: Path, image: ImageFile.ImageFile) -> np.ndarray:
    """The first frame. Pillow decodes it, unless it would drop bits."""
    if image.format == "PNG" and ";16" in str(image.tile[0].args):
        return _decode_deep_png(path.read_bytes(), image)
    if image.format == "TIFF":
        return _decode_tiff(path, image)
    if image.format == "AVIF" and not getattr(image, "is_animated", False):
        return _decode_avif(path.read_bytes(), image)
    if image.format == "HEIF" and image.info["bit_depth"] > 8:
        return _decode_deep_heif(path.read_bytes(), image)
    return from_pil(image)


def _decode_deep_png(data: bytes, image: Image.Image) -> np.ndarray:
    import imagecodecs

    if "exif" not in image.info and b"eXIf" in data:
        image.load()  # EXIF that follows the pixels is found only by reading through them
    return _finish_grey_or_rgb(imagecodecs.png_decode(data), image)


def _decode_tiff(path: Path, image: Image.Image) -> np.ndarray:
    import tifffile

    with path.open("rb") as file, tifffile.TiffFile(file) as tiff:
        samples = tiff.pages.first.asarray()
    tags = image.getexif()
    photometric = tags.get(Tag.PhotometricInterpretation, 1)
    space = {1: "gray", 2: "rgb", 5: "cmyk"}.get(photometric)
    bits = np.max(tags.get(Tag.BitsPerSample, 1))
    if bits == 16 and photometric == 0:  # zero is white
        samples, space = ~samples, "gray"
    holds_jpeg = tags.get(Tag.Compression) in (6, 7)
    if not space or holds_jpeg or bits not in (8, 16) or samples.dtype.kind != "u":
        return from_pil(image)  # known to be sound by now: on damage its libtiff prints to stderr
    if samples.ndim == 3 and tags.get(Tag.PlanarConfiguration) == 2:
        samples = np.moveaxis(samples, 0, -1)
    if image.mode in ("RGB", "CMYK"):
        samples = samples[..., : len(image.mode)]  # any more channels are selections, not alpha
    elif image.mode == "RGBA" and tags.get(Tag.ExtraSamples) == 1:  # premultiplied
        white = np.iinfo(samples.dtype).max
        samples[..., :3] = cv2.divide(samples[..., :3], samples[..., [3, 3, 3]], scale=white)
    return _finish(samples, space, image)


def _decode_avif(data: bytes, image: Image.Image) -> np.ndarray:
    """Neither library reports the gamut or the depth, so they are read from the header's boxes."""
    import imagecodecs

    header = data.partition(b"mdat")[0]
    if colour := re.search(rb"colrnclx(..)", header, re.DOTALL):
        image.info["nclx_profile"] = {"color_primaries": int.from_bytes(colour[1])}
    coding = re.search(rb"av1C..(.)", header, re.DOTALL)
    if not (coding and ord(coding[1]) & 0x40):
        return from_pil(image)
    bits = 12 if ord(coding[1]) & 0x20 else 10
    return _finish_grey_or_rgb(_widen(imagecodecs.avif_decode(data), bits), image)


def _decode_deep_heif(data: bytes, image: Image.Image) -> np.ndarray:
    import pillow_heif

    samples = np.array(pillow_heif.open_heif(data, convert_hdr_to_8bit=False, hdr_to_16bit=False))
    return _finish_grey_or_rgb(_widen(samples, image.info["bit_depth"]), image)


def _widen(samples: np.ndarray, bits: int) -> np.ndarray:
    """To 16 bits, repeating the top ones below so that white stays white."""
    samples <<= 16 - bits
    samples |= samples >> bits
    return samples


def _to_array(image: Image.Image, mode: str) -> np.ndarray:
    """Band by band, since `np.array(image)` holds two more copies of the whole picture."""
    samples = np.empty((image.height, image.width, Image.getmodebands(mode)), np.uint8)
    for rows in bands(image.height, image.width):
        band = image.crop((0, rows.start, image.width, rows.stop))
        samples[rows] = np.atleast_3d(np.asarray(band.convert(mode)))
    return samples


def _deep_grey(image: Image.Image) -> np.ndarray:
    values = np.asarray(image)
    grey = values
    if image.mode == "F":  # files run from 0 to 1, Pillow's own conversions to 255
        grey = np.nan_to_num(values)
        grey = np.rint(grey * (65535 if grey.max() <= 1 else 257))
    grey = grey.clip(0, 65535).astype(np.uint16)
    if "transparency" not in image.info:
        return grey
    return np.dstack([grey, (values != image.info["transparency"]) * np.uint16(65535)])


def _finish_grey_or_rgb(samples: np.ndarray, image: Image.Image) -> np.ndarray:
    return _finish(samples, "gray" if np.atleast_3d(samples).shape[2] < 3 else "rgb", image)


def _finish(samples: np.ndarray, space: str, image: Image.Image) -> np.ndarray:
    primaries = image.info.get("nclx_profile", {}).get("color_primaries")
    profile = image.info.get("icc_profile") or profile_of_primaries(primaries)
    pixels = to_srgb(samples, space, profile)
    orientation = header_exif(image).get(Tag.Orientation, 1)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)  # 1 mirrors, 0 inverts, -1 both
    return pixels if flip is None else cv2.flip(pixels, flip, dst=pixels)
