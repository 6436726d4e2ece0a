import os

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin

from stylekit.errors import StylekitError
from stylekit.media.pictures import Picture, read_picture, read_pixels, read_stamp, write_picture

Tag, IFD = ExifTags.Base, ExifTags.IFD
KINDS = ["jpg", "png", "webp", "tif", "bmp", "gif", "avif", "heic"]
ROWS, COLUMNS = np.mgrid[:47, :63]
RAMP = np.dstack([ROWS * 4, COLUMNS * 3, 220 - ROWS - COLUMNS]).astype(np.uint8)
SOFT = np.dstack([RAMP, RAMP[..., 1]])
XMP = """<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/"
 exif:GPSLatitude="48,51.5N" exif:DateTimeOriginal="2021-03-04T05:06:07+01:00">
<dc:rights><rdf:Alt><rdf:li xml:lang="x-default">© Zoë</rdf:li></rdf:Alt></dc:rights>
</rdf:Description></rdf:RDF></x:xmpmeta>""".encode()


def mean_gap(a, b):
    assert a.shape == b.shape
    return np.abs(a.astype(float) - b).mean()


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(
    pixels=arrays(
        st.sampled_from([np.uint8, np.uint16]),
        st.tuples(st.integers(1, 9), st.integers(1, 9), st.sampled_from([3, 4])),
    ),
    kind=st.sampled_from(["png", "tif"]),
)
def test_lossless_formats_give_back_every_bit(tmp_path_factory, pixels, kind):
    write_picture(path := tmp_path_factory.getbasetemp() / f"a.{kind}", Picture([pixels]))
    back = read_pixels(path)
    assert back.dtype == pixels.dtype and np.array_equal(back, pixels)


@pytest.mark.parametrize("kind", ["png", "tif"])
def test_another_reader_agrees_on_16_bits(tmp_path, kind):
    pixels = RAMP.astype(np.uint16) * 251
    write_picture(path := tmp_path / f"a.{kind}", Picture([pixels]))
    assert np.array_equal(cv2.imread(str(path), cv2.IMREAD_UNCHANGED)[..., ::-1], pixels)


@pytest.mark.parametrize("kind", KINDS)
def test_pixels_and_stamp_come_back(tmp_path, kind):
    write_picture(path := tmp_path / f"a.{kind.upper()}", Picture([RAMP]), stamp="0a.b*")
    assert mean_gap(read_pixels(path), RAMP) < (3 if kind == "gif" else 1.5)
    assert read_stamp(path) == "0a.b*"
    write_picture(path, Picture([RAMP]))
    assert read_stamp(path) is None
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", ["png", "webp", "tif", "bmp", "avif", "heic"])
def test_alpha_is_kept(tmp_path, kind):
    write_picture(path := tmp_path / f"a.{kind}", Picture([SOFT]))
    assert mean_gap(read_pixels(path)[..., 3], SOFT[..., 3]) < 0.5


def test_16_bits_are_rounded_or_kept_as_ten(tmp_path):
    deep = Picture([np.full((64, 64, 3), 257 * 10 + 150, np.uint16)])
    write_picture(tmp_path / "a.bmp", deep)
    write_picture(tmp_path / "a.heic", deep, quality=100)
    assert (read_pixels(tmp_path / "a.bmp") == 11).all()
    assert mean_gap(read_pixels(tmp_path / "a.heic"), deep.pixels) < 64


def test_jpeg_keeps_full_chroma_and_takes_opaque_alpha(tmp_path):
    opaque = Picture([np.insert(RAMP, 3, 255, axis=2)])
    write_picture(fine := tmp_path / "fine.jpg", opaque)
    write_picture(coarse := tmp_path / "coarse.jpg", opaque, quality=20)
    with Image.open(fine) as image:
        assert JpegImagePlugin.get_sampling(image) == 0
    assert coarse.stat().st_size < fine.stat().st_size


@pytest.mark.parametrize("kind", ["gif", "png", "webp", "avif"])
@pytest.mark.parametrize("loop", [0, 1, 3])
def test_animations_keep_timing_and_holes(tmp_path, kind, loop):
    frames = [np.insert(RAMP, 3, (hole != COLUMNS // 21) * 255, axis=2) for hole in range(3)]
    write_picture(path := tmp_path / f"a.{kind}", Picture(frames, [40, 100, 70], loop), stamp="s")
    back = read_picture(path)
    assert (back.durations, back.loop) == ([40, 100, 70], 0 if kind == "avif" else loop)
    assert mean_gap(np.array(back.frames)[..., 3], np.array(frames)[..., 3]) < 0.5
    assert mean_gap(back.frames[2][:, :40], frames[2][:, :40]) < 5
    assert read_stamp(path) == "s"


@pytest.mark.parametrize(("name", "count"), [("animated.gif", 31), ("animated.webp", 42)])
def test_sample_animations_keep_their_length(shared, tmp_path, name, count):
    picture = read_picture(shared / "data" / "formats" / name)
    assert len(picture.frames) == len(picture.durations) == count
    assert len({frame.shape for frame in picture.frames}) == 1
    write_picture(tmp_path / name, picture)
    assert sum(read_picture(tmp_path / name).durations) == sum(picture.durations) > 0


@pytest.mark.parametrize(
    ("name", "picture", "message"),
    [
        ("a.jpg", Picture([SOFT]), "cannot hold transparency; write a .png"),
        ("a.gif", Picture([SOFT]), "cannot hold partial transparency"),
        ("a.tif", Picture([RAMP, RAMP], [10, 10]), "cannot hold an animation"),
        ("a.webp", Picture([np.zeros((1, 16384, 3), np.uint8)]), "at most 16383 pixels"),
        ("a.mp4", Picture([RAMP]), "end it in one of .jpg"),
    ],
)
def test_nothing_is_lost_silently(tmp_path, name, picture, message):
    with pytest.raises(StylekitError, match=message):
        write_picture(tmp_path / name, picture)
    assert not list(tmp_path.iterdir())


def written_exif(source, target):
    pillow_heif.register_heif_opener()
    write_picture(target, read_picture(source))
    with Image.open(target) as image:
        return dict(image.getexif()), image.getexif().get_ifd(IFD.Exif)


@pytest.mark.parametrize("kind", ["jpg", "png", "webp", "tif", "avif", "heic"])
def test_credit_is_kept_and_location_is_dropped(tmp_path, kind):
    exif = Image.Exif()
    exif.update({Tag.Model: "X100", Tag.Copyright: "© Zoë".encode(), Tag.Orientation: 6})
    exif[IFD.Exif] = {
        Tag.DateTimeOriginal: "2020:01:02 03:04:05",
        Tag.FNumber: 2.8,
        Tag.MakerNote: b"secret",
    }
    exif[IFD.GPSInfo] = {ExifTags.GPS.GPSMapDatum: "secret"}
    Image.fromarray(RAMP).save(source := tmp_path / "in.jpg", exif=exif, xmp=XMP)
    main, photo = written_exif(source, target := tmp_path / f"out.{kind}")
    assert main[Tag.Model] == "X100"
    assert main[Tag.Copyright].encode("latin-1").decode() == "© Zoë"
    assert (photo[Tag.DateTimeOriginal], float(photo[Tag.FNumber])) == ("2020:01:02 03:04:05", 2.8)
    assert not {Tag.Orientation, IFD.GPSInfo} & set(main)
    assert b"secret" not in target.read_bytes() and b"GPS" not in target.read_bytes()
    assert read_picture(target).metadata == read_picture(source).metadata
    assert read_pixels(target).shape == (63, 47, 3)


@pytest.mark.parametrize("kind", ["jpg", "webp", "tif"])
def test_credit_is_taken_from_xmp(tmp_path, kind):
    Image.fromarray(RAMP).save(source := tmp_path / f"in.{kind}", xmp=XMP, tiffinfo={700: XMP})
    main, photo = written_exif(source, tmp_path / "out.jpg")
    assert main[Tag.Copyright].encode("latin-1").decode() == "© Zoë"
    assert photo[Tag.DateTimeOriginal] == "2021:03:04 05:06:07"


def test_credit_is_taken_from_png_text_and_iptc(tmp_path):
    text = PngImagePlugin.PngInfo()
    text.add_text("Author", "Ann")
    Image.fromarray(RAMP).save(tmp_path / "in.png", pnginfo=text)
    iptc = b"Photoshop 3.0\x008BIM\x04\x04\0\0\0\0\0\x08\x1c\x02\x50\x00\x03Ann"
    segment = b"\xff\xed" + (len(iptc) + 2).to_bytes(2) + iptc
    Image.fromarray(RAMP).save(tmp_path / "in.jpg", extra=segment)
    for name in "in.png", "in.jpg":
        assert written_exif(tmp_path / name, tmp_path / "out.png")[0][Tag.Artist] == "Ann"


@pytest.mark.parametrize("stem", ["-é 猫 %d [1]", "n" * 250, os.fsdecode(b"latin\xe9")], ids=len)
def test_any_name_works(tmp_path, stem):
    for kind in "png", "heic":
        write_picture(path := tmp_path / f"{stem}.{kind}", Picture([RAMP]))
        assert mean_gap(read_pixels(path.rename(path.with_suffix(".jpg"))), RAMP) < 1.5
