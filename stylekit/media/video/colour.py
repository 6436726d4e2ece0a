"""The filters between stored colours and RGB.

zscale is the first choice: it is exact and takes a quarter of the time of an exact `scale`.
It needs even sizes and known tags, so `scale` does the rest.
"""

from stylekit.media.video.clip import Clip

# Without these flags `scale` darkens the picture by up to three levels.
_EXACT = "flags=bicubic+accurate_rnd+full_chroma_int"
_HDR = ("arib-std-b67", "smpte2084")
_WIDE_GAMUT = ("bt2020", "smpte431", "smpte432")
_COMMON_MATRICES = ("bt709", "bt470bg", "smpte170m")


def to_rgb(clip: Clip, width: int, height: int) -> str:
    coding = clip.coding
    hdr = coding.transfer in _HDR
    matrix = coding.matrix
    filters = []
    if matrix in ("unknown", "reserved"):  # guess as players do
        is_hd = max(clip.width, clip.height) >= 1280 or min(clip.width, clip.height) >= 720
        matrix = "bt2020nc" if hdr else "bt709" if is_hd else "smpte170m"
        if coding.pixel_format.startswith(("yu", "uy", "nv", "p0")):
            filters.append(f"setparams=colorspace={matrix}")

    if hdr or coding.primaries in _WIDE_GAMUT:
        primaries = coding.primaries if coding.primaries in (*_WIDE_GAMUT, "bt709") else "bt2020"
        transfer = coding.transfer if hdr else "bt709"
        filters += [
            f"scale={width}:{height}:{_EXACT},format=gbrp16le",
            f"setparams=color_primaries={primaries}:color_trc={transfer}",
            "zscale=t=linear:npl=203:p=bt709,format=gbrpf32le",  # 203 nits is HDR's paper white
            *(["tonemap=mobius:desat=0"] if hdr else []),
            "zscale=t=bt709,format=gbrp",
        ]
    elif (
        coding.pixel_format == "yuv420p"
        and matrix in _COMMON_MATRICES
        and (width, height) == (clip.width, clip.height)
        and width % 2 == height % 2 == 0
    ):
        # With the size stated, a stream that changes size midway still gives equal frames.
        filters.append(f"zscale={width}:{height},format=gbrp")
    else:
        filters.append(f"scale={width}:{height}:{_EXACT}")
    return ",".join([*filters, "format=rgb24"])


def from_rgb(pixel_format: str, width: int, height: int) -> str:
    """To tagged BT.709, unless the encoder takes RGB."""
    if pixel_format == "rgb24":
        return "format=rgb24"
    convert = (
        f"scale=out_color_matrix=bt709:out_range=tv:{_EXACT}"
        if width % 2 or height % 2
        else "format=gbrp,zscale=m=709:r=tv"
    )
    return f"{convert},format={pixel_format},setparams=color_primaries=bt709:color_trc=bt709"
