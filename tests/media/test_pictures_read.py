import io
import struct
import subprocess
import sys
import zlib

import imagecodecs
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, ImageOps

from stylekit.errors import StylekitError
from stylekit.media.pictures import (
    Picture,
    check_picture,
    find_pictures,
    from_pil,
    read_picture,
    read_pixels,
    write_picture,
)

NOISE = np.random.default_rng(0).integers(0, 256, (48, 64, 3), np.uint8)
DEEP = np.random.default_rng(0).integers(0, 65536, (48, 64, 4), np.uint16)


@pytest.fixture
def formats(shared):
    return shared / "data" / "formats"


def gap(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b)


def test_every_sample_matches_pillow_upright(formats):
    pillow_heif.register_heif_opener()
    paths = find_pictures(formats)
    assert len(paths) == 38
    for path in paths:
        pixels = read_picture(path).pixels
        assert pixels.flags.c_contiguous and pixels.flags.writeable
        with Image.open(path) as image:
            if image.mode.startswith("I"):
                assert np.array_equal(pixels[..., 1], image), path
                assert np.array_equal(pixels, from_pil(image)), path
            elif path.name != "adobe_rgb.jpg":
                expected = np.asarray(ImageOps.exif_transpose(image).convert("RGBA"))
                top_bits = pixels >> (8 * pixels.itemsize - 8)
                assert gap(top_bits, expected[..., : pixels.shape[2]]).max() <= 1, path
                assert pixels.shape[2] == 4 or expected[..., 3].min() == 255, path


@pytest.mark.parametrize("extension", ["png", "tif", "webp"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_orientation_is_applied_once(tmp_path, extension, orientation):
    image = Image.fromarray(NOISE)
    image.getexif()[274] = orientation
    image.save(path := tmp_path / f"a.{extension}", exif=image.getexif(), lossless=True)
    expected = np.asarray(ImageOps.exif_transpose(image))
    assert np.array_equal(read_pixels(path), expected)
    assert np.array_equal(from_pil(image), expected)


def test_adobe_rgb_is_converted(formats):
    with Image.open(formats / "adobe_rgb.jpg") as image:
        profile = io.BytesIO(image.info["icc_profile"])
        expected = ImageCms.profileToProfile(image, profile, ImageCms.createProfile("sRGB"))
    assert gap(read_pixels(formats / "adobe_rgb.jpg"), np.asarray(expected)).max() <= 1


def encode_srgb(linear):
    return np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)


def test_a_16_bit_profile_keeps_precision_and_alpha(tmp_path):
    data = imagecodecs.tiff_encode(
        DEEP, photometric="rgb", extrasample=2, iccprofile=imagecodecs.cms_profile("adobergb")
    )
    (path := tmp_path / "a.tif").write_bytes(data)
    to_srgb = np.array([[1.39836, -0.39836, 0], [0, 1, 0], [0, -0.04293, 1.04293]])
    linear = (DEEP[..., :3] / 65535) ** (563 / 256) @ to_srgb.T
    pixels = read_pixels(path)
    assert gap(pixels[..., :3], 65535 * encode_srgb(linear.clip(0, 1))).mean() < 4
    assert np.array_equal(pixels[..., 3], DEEP[..., 3])


def test_bands_leave_no_seams(monkeypatch):
    image = Image.fromarray((DEEP >> 8).astype(np.uint8))
    image.info["icc_profile"] = imagecodecs.cms_profile("adobergb")
    whole = from_pil(image)
    monkeypatch.setattr("stylekit.media.pictures.colour.BAND_PIXELS", 64 * 5)
    assert np.array_equal(from_pil(image), whole)


def test_a_grey_profile_is_converted():
    image = Image.fromarray(NOISE[..., 0])
    image.info["icc_profile"] = imagecodecs.cms_profile("gray", gamma=1.0)
    assert gap(from_pil(image)[..., 2], 255 * encode_srgb(NOISE[..., 0] / 255)).max() <= 1


@pytest.mark.parametrize(
    "profile",
    [b"junk", imagecodecs.cms_profile("srgb"), imagecodecs.cms_profile("gray", gamma=1.0)],
    ids=["broken", "srgb", "mismatched"],
)
def test_a_needless_or_unusable_profile_changes_nothing(tmp_path, profile):
    Image.fromarray(NOISE).save(path := tmp_path / "a.png", icc_profile=profile)
    assert np.array_equal(read_pixels(path), NOISE)


def test_display_p3_named_by_number_is_converted(tmp_path):
    flat = np.full((64, 64, 3), (200, 100, 50), np.uint8)
    colour = {"color_primaries": 12, "transfer_characteristics": 13, "matrix_coefficients": 6}
    heic, avif = tmp_path / "a.heic", tmp_path / "a.avif"
    pillow_heif.encode("RGB", (64, 64), flat.tobytes(), heic, quality=100, **colour)
    avif.write_bytes(imagecodecs.avif_encode(flat, 95, primaries=12, transfer=13, matrix=6))
    for path in heic, avif:
        assert read_pixels(path)[9, 9].tolist() == pytest.approx([215, 93, 31], abs=3)


@pytest.mark.parametrize("bits", [10, 12])
def test_deep_avif_is_read_as_16_bit(tmp_path, bits):
    data = imagecodecs.avif_encode(DEEP >> (16 - bits), 100, bitspersample=bits, speed=10)
    (path := tmp_path / "a.avif").write_bytes(data)
    assert gap(read_pixels(path), DEEP).max() < 2 ** (16 - bits)


@pytest.mark.parametrize(
    "options", [{"compression": "lzw"}, {"byteorder": ">"}, {"planarconfig": "separate"}]
)
def test_16_bit_tiff_layouts(tmp_path, options):
    rgb = DEEP[..., :3]
    stored = np.moveaxis(rgb, 2, 0) if "planarconfig" in options else rgb
    data = imagecodecs.tiff_encode(stored.copy(), photometric="rgb", **options)
    (path := tmp_path / "a.tif").write_bytes(data)
    assert np.array_equal(read_pixels(path), rgb)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "LAB", "I", "I;16B", "F"])
def test_tiff_modes_agree_with_pillow(tmp_path, mode):
    image = Image.fromarray(NOISE[..., 0] if mode[0] in "IF" else NOISE).convert(mode)
    compressions = {"1": ["group4"], "L": ["jpeg"], "CMYK": ["jpeg"]}.get(mode, [])
    for compression in None, "tiff_lzw", *compressions:
        image.save(path := tmp_path / "a.tif", compression=compression)
        with Image.open(path) as saved:
            assert np.array_equal(read_pixels(path), from_pil(saved))


def test_16_bit_cmyk_tiff(tmp_path):
    tifffile.imwrite(path := tmp_path / "a.tif", DEEP, photometric="separated")
    paper = 1 - DEEP / 65535
    assert gap(read_pixels(path), 65535 * paper[..., :3] * paper[..., 3:]).max() < 1


def test_premultiplied_16_bit_alpha_is_made_straight(tmp_path):
    stored = np.full((4, 4, 4), (5000, 10000, 0, 13107), np.uint16)
    data = imagecodecs.tiff_encode(stored, photometric="rgb", extrasample=1)
    (path := tmp_path / "a.tif").write_bytes(data)
    assert read_pixels(path)[0, 0].tolist() == [25000, 50000, 0, 13107]


@pytest.mark.parametrize("mode", Image.MODES)
def test_from_pil_takes_every_mode(mode):
    pixels = from_pil(Image.new(mode, (5, 4)))
    assert pixels.shape == (4, 5, 4 if mode in ("LA", "La", "PA", "RGBA", "RGBa") else 3)
    assert pixels.dtype == (np.uint16 if mode[0] in "IF" else np.uint8)


def test_a_phones_mpo_is_a_still(tmp_path):
    red, blue = (Image.new("RGB", (16, 16), colour) for colour in ("red", "blue"))
    red.save(path := tmp_path / "a.jpg", "MPO", save_all=True, append_images=[blue])
    picture = read_picture(path)
    assert (len(picture.frames), picture.format) == (1, "JPEG")
    assert picture.pixels[0, 0].tolist() == pytest.approx([255, 0, 0], abs=2)


def test_damaged_exif_does_not_cost_the_picture(tmp_path):
    Image.fromarray(NOISE).save(path := tmp_path / "a.png", exif=b"Exif\x00\x00nonsense")
    assert np.array_equal(read_picture(path).pixels, NOISE)


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "bmp", "gif", "avif", "heic"])
@pytest.mark.parametrize("pixels", [NOISE, DEEP[..., :3]], ids=["8", "16"])
def test_a_file_cut_short_is_reported_quietly(tmp_path, capfd, kind, pixels):
    write_picture(path := tmp_path / f"a.{kind}", Picture([pixels]))
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(StylekitError, match=rf"a\.{kind}: is damaged"):
        read_picture(path)
    assert capfd.readouterr() == ("", "")


def test_a_thumbnails_end_is_not_taken_for_the_jpegs(tmp_path):
    Image.fromarray(NOISE).save(path := tmp_path / "a.jpg", comment=b"\xff\xd8\xff\xda\xff\xd9")
    path.write_bytes(path.read_bytes()[:-300])
    with pytest.raises(StylekitError, match="cut short"):
        read_pixels(path)


@pytest.mark.parametrize("compression", ["tiff_lzw", "tiff_adobe_deflate"])
def test_a_damaged_compressed_tiff_is_reported_quietly(tmp_path, capfd, compression):
    Image.fromarray(NOISE).save(path := tmp_path / "a.tif", compression=compression)
    assert np.array_equal(read_pixels(path), NOISE)
    data = path.read_bytes()
    path.write_bytes(data[:8] + b"\xff" * 900 + data[908:])
    with pytest.raises(StylekitError, match="is damaged"):
        read_pixels(path)
    assert capfd.readouterr() == ("", "")


def png_header(width, height):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    checksum = struct.pack(">I", zlib.crc32(header))
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + checksum + b"\0\0\0\0IDAT"


@pytest.mark.parametrize("read", [read_picture, read_pixels, check_picture])
def test_refusals_name_the_file_and_the_cause(tmp_path, formats, read):
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.png").write_text("BMW and other notes")
    (tmp_path / "huge.png").write_bytes(png_header(20000, 15001))
    Image.fromarray(NOISE).save(tmp_path / "raw.NEF", "TIFF")
    causes = {
        tmp_path / "empty.jpg": "is empty",
        tmp_path / "text.png": "is not a JPEG",
        tmp_path / "huge.png": "300 megapixels",
        tmp_path / "raw.NEF": "camera raw",
        tmp_path / "missing.jpg": "no such file",
        tmp_path: "is a folder",
        formats / "iphone_rotated_hdr.mov": "stylekit video",
        formats / "rotated_mirrored.mp4": "stylekit video",
    }
    for path, cause in causes.items():
        with pytest.raises(StylekitError, match=cause) as caught:
            read(path)
        assert str(caught.value).startswith(f"{path}: ")


@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_the_limit_itself_is_allowed(tmp_path):
    (path := tmp_path / "a.png").write_bytes(png_header(20000, 15000))
    check_picture(path)


def test_an_animations_frames_count_together(tmp_path):
    write_picture(path := tmp_path / "a.gif", Picture([NOISE, ~NOISE, NOISE], [50] * 3))
    data = path.read_bytes()
    path.write_bytes(data[:6] + struct.pack("<HH", 11000, 10000) + data[10:])
    with pytest.raises(StylekitError, match="3 frames, is larger than"):
        check_picture(path)


def test_find_pictures(tmp_path):
    pictures = ["B.JPG", "a/deep/no extension", "a/wrong.dat"]
    others = ["._B.JPG", ".cache/a.jpg", "a/raw.dng", "a/clip.THM"]
    for name in pictures + others:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(NOISE).save(tmp_path / name, "JPEG")
    for name in "B.JPG.xmp", "README", "damaged.png":
        (tmp_path / name).write_text("text")
    assert find_pictures(tmp_path) == [tmp_path / name for name in [*pictures, "damaged.png"]]


def test_ordinary_files_import_nothing_heavy_and_print_nothing(tmp_path, formats):
    script = """
import sys
from pathlib import Path
from stylekit.media.pictures import read_picture, write_picture
for source in map(Path, sys.argv[1:]):
    write_picture(Path(source.name), read_picture(source), stamp="a")
assert not {"torch", "pillow_heif", "tifffile", "PIL.PdfImagePlugin"} & set(sys.modules)
"""
    sources = [formats / "adobe_rgb.jpg", formats / "pngsuite" / "basi0g16.png"]
    done = subprocess.run(
        [sys.executable, "-c", script, *sources], cwd=tmp_path, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
