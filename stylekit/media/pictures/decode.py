"""From an open picture to an upright sRGB array."""

from pathlib import Path

import cv2
import imagecodecs
import numpy as np
from PIL import ExifTags, Image, ImageFile

from stylekit.media.pictures.colour import profile_of_primaries, to_srgb
from stylekit.media.pictures.metadata import header_exif

Tag = ExifTags.Base
BAND_PIXELS = 2**20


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
    """Pillow decodes unless it would drop bits, or copy an ordinary JPEG for nothing."""
    if image.format in ("JPEG", "MPO") and image.mode == "RGB":
        data = path.read_bytes()
        # libjpeg pads a file that is cut short with grey; Pillow reports it.
        assert image.fp is not None
        if data.find(b"\xff\xd9", _scan_start(image)) > 0:
            return _finish(imagecodecs.jpeg8_decode(data, outcolorspace="RGB"), "rgb", image)
    elif image.format == "PNG" and ";16" in str(image.tile[0].args):
        samples = imagecodecs.png_decode(path.read_bytes())
        grey = np.atleast_3d(samples).shape[2] < 3
        return _finish(samples, "gray" if grey else "rgb", image)
    elif image.format == "TIFF" and np.max(image.getexif().get(Tag.BitsPerSample, 1)) == 16:
        return _decode_deep_tiff(path, image)
    elif image.format == "HEIF":
        return _decode_heif(path, image)
    return from_pil(image)


def _scan_start(image: ImageFile.ImageFile) -> int:
    return sum(len(body) for _, body in image.applist)


def _decode_deep_tiff(path: Path, image: Image.Image) -> np.ndarray:
    tags = image.getexif()
    samples = imagecodecs.tiff_decode(path.read_bytes())
    if samples.ndim == 3 and tags.get(Tag.PlanarConfiguration) == 2:
        samples = np.moveaxis(samples, 0, -1)
    if samples.dtype != np.uint16:
        samples = samples.clip(0).astype(np.uint16)
    if tags.get(Tag.PhotometricInterpretation) == 0:  # zero is white
        samples = ~samples
    if image.mode == "RGB":
        samples = samples[..., :3]  # a further channel is a saved selection, not alpha
    elif tags.get(Tag.ExtraSamples) == 1:  # premultiplied alpha
        samples[..., :3] = cv2.divide(samples[..., :3], samples[..., [3, 3, 3]], scale=65535)
    space = {"CMYK": "cmyk", "RGB": "rgb", "RGBA": "rgb"}.get(image.mode, "gray")
    return _finish(samples, space, image)


def _decode_heif(path: Path, image: Image.Image) -> np.ndarray:
    import pillow_heif

    if image.info["bit_depth"] == 8:
        return from_pil(image)
    samples = np.array(pillow_heif.open_heif(path.read_bytes(), convert_hdr_to_8bit=False))
    samples |= samples >> image.info["bit_depth"]  # a plain shift leaves white short of 65535
    return _finish(samples, "rgb" if image.mode.startswith("RGB") else "gray", image)


def _to_array(image: Image.Image, mode: str) -> np.ndarray:
    """Band by band, since `np.array(image)` holds two more copies of the whole picture."""
    samples = np.empty((image.height, image.width, Image.getmodebands(mode)), np.uint8)
    rows = max(1, BAND_PIXELS // image.width)
    for top in range(0, image.height, rows):
        band = image.crop((0, top, image.width, min(top + rows, image.height)))
        samples[top : top + rows] = np.atleast_3d(band if band.mode == mode else band.convert(mode))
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


def _finish(samples: np.ndarray, space: str, image: Image.Image) -> np.ndarray:
    primaries = image.info.get("nclx_profile", {}).get("color_primaries")
    profile = image.info.get("icc_profile") or profile_of_primaries(primaries)
    pixels = to_srgb(samples, space, profile)
    orientation = header_exif(image).get(Tag.Orientation)
    if orientation in (5, 6, 7, 8):
        pixels = cv2.transpose(pixels)
    flip = {2: 1, 3: -1, 4: 0, 6: 1, 7: -1, 8: 0}.get(orientation)  # 1 mirrors, 0 inverts, -1 both
    return pixels if flip is None else cv2.flip(pixels, flip, dst=pixels)
